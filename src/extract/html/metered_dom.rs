//! rcdom without text, and with a meter on the work that misnested markup can multiply.

use std::borrow::Cow;
use std::cell::Cell;

use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, ExpandedName, QualName};
use markup5ever_rcdom::{Handle, RcDom};

/// How many times html5ever may look at a node: so many for any page, and so many more per byte.
const STEPS: (u64, u64) = (600_000_000, 40);
/// How many elements it may create: so many for any page, and one more per three bytes (`<b>`).
const ELEMENTS: (u64, u64) = (1_000_000, 3);

pub(super) struct MeteredDom {
    dom: RcDom,
    steps_left: Cell<u64>,
    elements_left: Cell<u64>,
}

fn spend(budget: &Cell<u64>, amount: usize) {
    budget.set(budget.get().saturating_sub(amount as u64));
}

impl MeteredDom {
    pub(super) fn new(page_bytes: usize) -> Self {
        Self {
            dom: RcDom::default(),
            steps_left: Cell::new(STEPS.0 + STEPS.1 * page_bytes as u64),
            elements_left: Cell::new(ELEMENTS.0 + page_bytes as u64 / ELEMENTS.1),
        }
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.steps_left.get() == 0 || self.elements_left.get() == 0
    }

    pub(super) fn document(&self) -> Handle {
        self.dom.document.clone()
    }

    /// rcdom finds a node by searching its siblings.
    fn spend_on_siblings(&self, node: &Handle) {
        let link = node.parent.take();
        if let Some(parent) = link.as_ref().and_then(std::rc::Weak::upgrade) {
            spend(&self.steps_left, parent.children.borrow().len());
        }
        node.parent.set(link);
    }
}

fn is_element(child: &NodeOrText<Handle>) -> bool {
    matches!(child, NodeOrText::AppendNode(_))
}

impl TreeSink for MeteredDom {
    type Handle = Handle;
    type Output = Self;
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) -> Self {
        self
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn get_document(&self) -> Handle {
        self.document()
    }

    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        spend(&self.steps_left, 1);
        self.dom.elem_name(target)
    }

    fn same_node(&self, a: &Handle, b: &Handle) -> bool {
        spend(&self.steps_left, 1);
        self.dom.same_node(a, b)
    }

    fn create_element(&self, name: QualName, attrs: Vec<Attribute>, flags: ElementFlags) -> Handle {
        spend(&self.elements_left, 1);
        self.dom.create_element(name, attrs, flags)
    }

    fn create_comment(&self, _: StrTendril) -> Handle {
        self.dom.create_comment(StrTendril::new())
    }

    fn create_pi(&self, target: StrTendril, data: StrTendril) -> Handle {
        self.dom.create_pi(target, data)
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        if is_element(&child) {
            self.dom.append(parent, child);
        }
    }

    fn append_based_on_parent_node(
        &self,
        table: &Handle,
        above: &Handle,
        child: NodeOrText<Handle>,
    ) {
        if is_element(&child) {
            self.spend_on_siblings(table);
            self.dom.append_based_on_parent_node(table, above, child);
        }
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        if is_element(&child) {
            self.spend_on_siblings(sibling);
            self.dom.append_before_sibling(sibling, child);
        }
    }

    fn remove_from_parent(&self, target: &Handle) {
        self.spend_on_siblings(target);
        self.dom.remove_from_parent(target);
    }

    fn reparent_children(&self, node: &Handle, new_parent: &Handle) {
        spend(&self.steps_left, node.children.borrow().len());
        self.dom.reparent_children(node, new_parent);
    }

    fn get_template_contents(&self, target: &Handle) -> Handle {
        self.dom.get_template_contents(target)
    }

    fn add_attrs_if_missing(&self, target: &Handle, attrs: Vec<Attribute>) {
        self.dom.add_attrs_if_missing(target, attrs);
    }

    fn is_mathml_annotation_xml_integration_point(&self, handle: &Handle) -> bool {
        self.dom.is_mathml_annotation_xml_integration_point(handle)
    }
}
