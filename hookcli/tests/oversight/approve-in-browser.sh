# Approves the one held call on the page, inside the client's network namespace: approve-in-browser.sh HOOKCLI
set -eu
token=$("$1" serve token approve)
"$1" serve >~/serve.log 2>&1 &
server=$!
chromedriver --port=9515 >~/driver.log 2>&1 &
trap 'kill $server $!' EXIT

driver=http://127.0.0.1:9515
post() { curl -sSf --retry 60 --retry-connrefused --retry-delay 1 "$driver$1" -d "$2"; }
find_one() { post /element "{\"using\": \"css selector\", \"value\": \"$1\"}" | jq -er '.value[]'; }

curl -sSf --retry 60 --retry-connrefused --retry-delay 1 http://127.0.0.1:7411/healthz
flags='["--headless", "--disable-gpu", "--no-sandbox", "--disable-background-networking", "--disable-dev-shm-usage"]'
options="{\"timeouts\": {\"implicit\": 30000}, \"goog:chromeOptions\": {\"args\": $flags}}"
driver=$driver/session/$(post /session "{\"capabilities\": {\"alwaysMatch\": $options}}" | jq -er .value.sessionId)
post /url "{\"url\": \"http://127.0.0.1:7411/#token=$token\"}"
post "/element/$(find_one '#held .approve')/click" '{}'
find_one '#settled li'
curl -sSf -X DELETE "$driver"
