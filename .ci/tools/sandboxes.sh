# What the agents' own sandboxes are made of on Linux, for the tests of `hookcli init --sandbox`.

apt_install bubblewrap socat
