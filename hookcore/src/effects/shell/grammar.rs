//! Has `rable` parse a skeleton, and puts the words back into its tree.

use std::rc::Rc;

use rable::{ListOperator, Node, NodeKind};

use super::super::limits::{MAX_DEPTH, Refusal};
use super::syntax::{Arm, ArmEnd, Join, Part, RawWord, Redirect, Statement, bare};

#[derive(Default)]
pub(super) struct Skeleton {
    /// Operators and reserved words, with `w7` in place of the word at index 7.
    pub text: String,
    pub words: Vec<RawWord>,
    /// How many compound commands and separators there are: `rable` recurses on each.
    pub compounds: usize,
    pub separators: usize,
}

/// `rable` refuses to nest deeper than this, though not to chain `elif`s.
const RABLE_MAX_DEPTH: usize = 1000;

pub(super) fn parse(mut skeleton: Skeleton, depth: usize) -> Result<Statement, Refusal> {
    let Skeleton { compounds, separators, .. } = skeleton;
    let mut build = || {
        let nodes = rable::parse(&skeleton.text, false).map_err(|error| skeleton.explain(error.message()))?;
        skeleton.sequence(&nodes, depth)
    };
    if compounds <= 2 && separators <= 32 {
        return build();
    }
    // Sized for an unoptimised build. Pages that stay untouched cost nothing.
    let stack = (256 + compounds.min(RABLE_MAX_DEPTH) * 48 + compounds * 4 + separators) << 10;
    stacker::maybe_grow(stack, stack, build)
}

fn index(placeholder: &str) -> Option<usize> {
    placeholder.trim_end_matches('=').strip_prefix('w')?.parse().ok()
}

fn unsupported() -> Refusal {
    Refusal::Syntax("it uses syntax that is not supported".to_owned())
}

impl Skeleton {
    fn explain(&self, message: &str) -> Refusal {
        if message.contains("depth exceeded") {
            return Refusal::TooDeep;
        }
        let restore = |piece| match index(piece).and_then(|index| self.words.get(index)) {
            Some(word) => super::super::text::abridge(bare(word).unwrap_or("…")),
            None => piece.to_owned(),
        };
        Refusal::Syntax(message.split(['\'', '"']).map(restore).collect::<Vec<_>>().join("`"))
    }

    fn take(&mut self, placeholder: &str) -> Result<RawWord, Refusal> {
        index(placeholder).and_then(|index| self.words.get_mut(index)).map(std::mem::take).ok_or_else(unsupported)
    }

    fn name(&mut self, placeholder: &str) -> Result<String, Refusal> {
        bare(&self.take(placeholder)?).map(str::to_owned).ok_or_else(unsupported)
    }

    fn word(&mut self, node: &Node) -> Result<RawWord, Refusal> {
        match &node.kind {
            NodeKind::Word { value, .. } => self.take(value),
            _ => Err(unsupported()),
        }
    }

    fn word_list(&mut self, nodes: &[Node]) -> Result<Vec<RawWord>, Refusal> {
        nodes.iter().map(|node| self.word(node)).collect()
    }

    fn redirects(&mut self, nodes: &[Node]) -> Result<Vec<Redirect>, Refusal> {
        let convert = |node: &Node| match &node.kind {
            NodeKind::Redirect { op, target, fd, .. } => {
                Ok(Redirect { operator: op.clone(), descriptor: (*fd >= 0).then_some(*fd), target: self.word(target)? })
            }
            _ => Err(unsupported()),
        };
        nodes.iter().map(convert).collect()
    }

    fn sequence(&mut self, nodes: &[Node], depth: usize) -> Result<Statement, Refusal> {
        if let [only] = nodes {
            return self.statement(only, depth);
        }
        let items = nodes.iter().map(|node| Ok((Join::Then, self.statement(node, depth)?)));
        items.collect::<Result<_, _>>().map(Statement::List)
    }

    fn statement(&mut self, node: &Node, depth: usize) -> Result<Statement, Refusal> {
        if depth > MAX_DEPTH {
            return Err(Refusal::TooDeep);
        }
        let inner = depth + 1;
        let (statement, redirects) = match &node.kind {
            NodeKind::Command { assignments, words, redirects } => {
                let (assignments, words) = (self.word_list(assignments)?, self.word_list(words)?);
                return Ok(Statement::Simple { assignments, words, redirects: self.redirects(redirects)? });
            }
            NodeKind::Pipeline { commands, .. } => {
                let stages = commands.iter().map(|stage| self.statement(stage, inner));
                return stages.collect::<Result<_, _>>().map(Statement::Pipeline);
            }
            NodeKind::List { .. } => return self.list(node, inner),
            NodeKind::Empty => return Ok(Statement::List(Vec::new())),
            NodeKind::Function { name, body } => {
                return Ok(Statement::Function(self.name(name)?, Rc::new(self.statement(body, inner)?)));
            }
            NodeKind::If { redirects, .. } => (self.conditional(node, inner)?, redirects),
            NodeKind::Negation { pipeline } => return Ok(Statement::Not(self.statement(pipeline, inner)?.into())),
            NodeKind::While { condition, body, redirects } | NodeKind::Until { condition, body, redirects } => {
                let mut test = Box::new(self.statement(condition, inner)?);
                if matches!(node.kind, NodeKind::Until { .. }) {
                    test = Statement::Not(test).into();
                }
                (Statement::While { test, body: self.statement(body, inner)?.into() }, redirects)
            }
            NodeKind::For { var, words, body, redirects } | NodeKind::Select { var, words, body, redirects } => {
                // With no `in`, rable supplies a `"$@"` of its own.
                let mut items = words.as_ref().and_then(|words| self.word_list(words).ok());
                if matches!(node.kind, NodeKind::Select { .. }) {
                    items
                        .get_or_insert_default()
                        .push(vec![Part::Opaque { inner: Vec::new(), written: "$REPLY".into() }]);
                }
                (
                    Statement::For { variable: self.name(var)?, items, body: self.statement(body, inner)?.into() },
                    redirects,
                )
            }
            NodeKind::Case { word, patterns, redirects } => {
                let mut arms = Vec::new();
                for arm in patterns {
                    let end = match arm.terminator.as_str() {
                        ";&" => ArmEnd::RunNext,
                        ";;&" => ArmEnd::TestNext,
                        _ => ArmEnd::Leave,
                    };
                    let patterns = self.word_list(&arm.patterns)?;
                    arms.push(Arm { patterns, body: self.sequence(arm.body.as_slice(), inner)?, end });
                }
                (Statement::Case { subject: self.word(word)?, arms }, redirects)
            }
            NodeKind::Subshell { body, redirects } => {
                (Statement::Subshell(self.statement(body, inner)?.into()), redirects)
            }
            NodeKind::BraceGroup { body, redirects } => (self.statement(body, inner)?, redirects),
            _ => return Err(unsupported()),
        };
        Ok(if redirects.is_empty() {
            statement
        } else {
            Statement::Redirected(statement.into(), self.redirects(redirects)?)
        })
    }

    fn conditional(&mut self, first: &Node, depth: usize) -> Result<Statement, Refusal> {
        let mut arms = Vec::new();
        let mut next = Some(first);
        while let Some(node) = next {
            match &node.kind {
                NodeKind::If { condition, then_body, else_body, redirects }
                    if arms.is_empty() || redirects.is_empty() =>
                {
                    arms.push((self.statement(condition, depth)?, self.statement(then_body, depth)?));
                    next = else_body.as_deref();
                }
                _ => break,
            }
        }
        Ok(Statement::If { arms, otherwise: next.map(|node| self.statement(node, depth)).transpose()?.map(Box::new) })
    }

    /// `rable` nests a list to the left, a level for each operator. A long chain is ordinary, so it is laid flat.
    fn list(&mut self, node: &Node, depth: usize) -> Result<Statement, Refusal> {
        let mut links = Vec::new();
        let mut first = node;
        while let NodeKind::List { items } = &first.kind {
            let Some((left, right)) = items.split_first() else { break };
            links.push((left.operator, right));
            first = &left.command;
        }
        let mut items = vec![(Join::Then, self.statement(first, depth)?)];
        for (operator, right) in links.into_iter().rev() {
            let join = match operator {
                Some(ListOperator::And) => Join::And,
                Some(ListOperator::Or) => Join::Or,
                Some(ListOperator::Background) => {
                    let start = items.iter().rposition(|(join, _)| *join == Join::Then).unwrap_or(0);
                    let job = Statement::List(items.split_off(start));
                    items.push((Join::Then, Statement::Subshell(job.into())));
                    Join::Then
                }
                Some(ListOperator::Semi) | None => Join::Then,
            };
            for item in right {
                items.push((join, self.statement(&item.command, depth)?));
            }
        }
        Ok(Statement::List(items))
    }
}
