"""Python statements in: imports, and the flow of values through branches, loops and handlers."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Role
from extractors.languages.python.expressions import ExpressionWriter
from extractors.writer import FactWriter, Locals

_EXITS = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})


class StatementWriter(ExpressionWriter):
    on_pass_statement = on_future_import_statement = on_nonlocal_statement = FactWriter.skip

    def in_function(self) -> bool:
        return self.scope not in (FILE, self.enclosing_class)

    # Imports

    def on_import_statement(self, node: Node) -> int:
        for child in node.children_by_field_name("name"):
            name, alias = self._name_and_alias(child)
            module = self.refer(Role.IMPORT, self.add(ex.Module(name)), child, name)
            top = name.partition(".")[0]
            self._import(alias or top, module if alias else self.add(ex.Module(top)))
        return UNKNOWN

    def on_import_from_statement(self, node: Node) -> int:
        source = node.child_by_field_name("module_name") or node
        specifier = "".join(self.text(source).split())
        module = self.refer(Role.IMPORT, self.add(ex.Module(specifier)), source, specifier)
        names = node.children_by_field_name("name")
        if not names:
            self.bind("*", module, exported=True)
        for child in names:
            name, alias = self._name_and_alias(child)
            self._import(alias or name, self.refer(Role.SUBMODULE, self.member(module, name), child, name))
        return UNKNOWN

    def _name_and_alias(self, node: Node) -> tuple[str, str]:
        name = node.child_by_field_name("name") or node
        return self.text(name), self.text(node.child_by_field_name("alias"))

    def _import(self, name: str, value: int) -> None:
        if self.in_function():
            self.locals[name] = value
        else:
            self.bind(name, value, exported=True)
            self.bound.add((self.scope, name))
            self.imports[name] = value
            if ex.name_of(self.expressions[value]) == "import_module":
                self.importing_names.add(name)

    # Results

    def on_return_statement(self, node: Node) -> int:
        value = self.on_parenthesized_expression(node)
        if value and self.in_function():
            self.definitions[self.scope].values.append(value)
        return UNKNOWN

    def on_yield(self, node: Node) -> int:
        value = self.on_parenthesized_expression(node)
        if any(child.type == "from" for child in node.children):
            value = self.element_of(value)
        if self.in_function():
            generator = self.member(self.add(ex.Module("typing")), "Generator")
            self.definitions[self.scope].values.append(self.instance(generator, (value,)))
        return UNKNOWN

    def on_raise_statement(self, node: Node) -> int:
        raised = next(iter(self.parts(node)), None)
        value, name = self.on_parenthesized_expression(node), self.last_name(raised)
        if value and name is not None:
            self.refer(Role.THROWS, value, name)
        return UNKNOWN

    # Flow

    def _branch(self, block: Node | None, ends: list[Locals]) -> None:
        """Walk a branch on the current variables, and keep its end unless it leaves."""
        self.visit(block)
        last = block.named_child(block.named_child_count - 1) if block and block.named_child_count else None
        if last is None or last.type not in _EXITS:
            ends.append(self.locals)

    def on_if_statement(self, node: Node) -> int:
        ends: list[Locals] = []
        for clause in (node, *node.children_by_field_name("alternative")):
            condition = clause.child_by_field_name("condition")
            if condition is None:
                self._branch(clause.child_by_field_name("body"), ends)
                break
            self.visit(condition)
            with self.block():
                hidden = self.narrow(condition, holds=True)
                narrowed = {key: self.locals[key] for key in hidden}
                self._branch(clause.child_by_field_name("consequence"), ends)
                self.widen({key: old for key, old in hidden.items() if self.locals.get(key) == narrowed[key]})
            self.narrow(condition, holds=False)
        else:
            ends.append(self.locals)
        self.join(ends[::-1])
        return UNKNOWN

    def on_for_statement(self, node: Node) -> int:
        iterable = self.visit(node.child_by_field_name("right"))
        asynchronous = self.source.startswith(b"async", node.start_byte)
        item = (
            self.method_result(self.method_result(iterable, "__aiter__"), "__anext__")
            if asynchronous
            else self.element_of(iterable)
        )
        self.assign(node.child_by_field_name("left"), item, local=True)
        return self.on_while_statement(node)

    def on_while_statement(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        before = dict(self.locals)
        self.narrow(condition, holds=True)
        self.visit(node.child_by_field_name("body"))
        self.join([before, self.locals])
        self.visit(node.child_by_field_name("alternative"))
        return UNKNOWN

    def on_try_statement(self, node: Node) -> int:
        self.visit(node.child_by_field_name("body"))
        ends: list[Locals] = []
        for clause in node.named_children[1:]:
            if clause.type.startswith("except"):
                with self.block():
                    *heads, block = self.parts(clause) or [clause]
                    for head in heads:
                        self._catch(head)
                    self._branch(block if block != clause else None, ends)
            else:
                self.visit(clause)
        self.join([self.locals, *ends])
        return UNKNOWN

    def _catch(self, node: Node) -> None:
        caught = node.named_child(0) if node.type == "as_pattern" else node
        self.visit(caught)
        if caught is not None and caught != node:
            classes = self.parts(caught) if caught.type == "tuple" else [caught]
            error = self.union(self.type_of(found, None) for found in classes)
            self.assign(node.child_by_field_name("alias"), error, local=True)

    def on_with_item(self, node: Node) -> int:
        item = node.child_by_field_name("value")
        while item is not None and item.type == "parenthesized_expression":
            item = item.named_child(0)
        if item is None or item.type != "as_pattern":
            return self.visit(item)
        statement = node.parent and node.parent.parent
        asynchronous = statement is not None and self.source.startswith(b"async", statement.start_byte)
        entered = self.method_result(self.visit(item.child(0)), "__aenter__" if asynchronous else "__enter__")
        self.assign(item.child_by_field_name("alias"), entered, local=True)
        return UNKNOWN

    def on_assert_statement(self, node: Node) -> int:
        self.descend(node)
        self.narrow(node.named_child(0), holds=True)
        return UNKNOWN

    def on_match_statement(self, node: Node) -> int:
        subjects = node.children_by_field_name("subject")
        for subject in subjects:
            self.visit(subject)
        ends = [self.locals]
        for case in self.parts(node.child_by_field_name("body")):
            with self.block():
                for pattern in case.named_children:
                    if pattern.type == "case_pattern":
                        matched = self._pattern(pattern)
                        if matched and len(subjects) == 1 and (key := self.place(subjects[0])):
                            self.locals[key] = matched
                self.visit(case.child_by_field_name("guard"))
                self._branch(case.child_by_field_name("consequence"), ends)
        self.join(ends)
        return UNKNOWN

    def _pattern(self, node: Node) -> int:
        """Bind a pattern's captures, and return the type that it proves."""
        parts = self.parts(node)
        if node.type == "identifier" or (node.type == "dotted_name" and len(parts) == 1):
            self.locals[self.text(node)] = UNKNOWN
        elif node.type == "dotted_name":
            return UNKNOWN
        elif node.type == "class_pattern":
            for part in parts[1:]:
                self._pattern(part)
            return self.type_of(parts[0], Role.READ)
        elif node.type == "as_pattern" and len(parts) == 2:
            self.locals[self.text(parts[1])] = matched = self._pattern(parts[0])
            return matched
        else:
            proven = [self._pattern(part) for part in parts[node.type == "keyword_pattern" :]]
            return self.union(proven) if node.type in ("case_pattern", "union_pattern") else UNKNOWN
        return UNKNOWN
