"""A notebook's code as top-level statements, with what each one reads and changes. Nothing runs."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
ONLY_LOOKS = {"display", "isinstance", "len", "print", "repr", "str", "type"}
FILE_NAME = re.compile(r"([A-Za-z_][\w-]*)\.[A-Za-z]\w{1,4}(?![\w.(])")
# Statements that can set any name, and those that change where modules and files are found.
SETS_ANY_NAME = re.compile(
    r"import \*$|(?<![\w.])(exec|globals|vars|locals)\((?!\w+\))|\bexec\(|_magic\('(run|store)'"
)
SETS_THE_SCENE = re.compile(
    r"\b(sys\.(path|setrecursionlimit)|os\.(chdir|environ|mkdir|makedirs)|builtins)\b"
    r"|_magic\('(writefile|file|cd|env|mkdir)'|\.system\('mkdir|\.mkdir\("
)


@dataclass(eq=False)
class Code:
    """One top-level statement, wherever it stands. Learners share most, so each is studied once."""

    node: ast.stmt
    decorated_as: str | None = None

    def __reduce__(self) -> tuple[type, tuple[ast.stmt]]:
        return Code, (self.node,)

    @cached_property
    def text(self) -> str:
        return ast.unparse(self.node)

    @property
    def name(self) -> str:
        """The name of the function or class that this defines, or "" if it defines none."""
        match self.node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                return name
            case ast.Assign([ast.Name(name)], value):
                return name if self.decorated_as or isinstance(value, ast.Lambda) else ""
        return ""

    @cached_property
    def defines(self) -> set[str]:
        """The names to which this certainly gives a new value, so that earlier ones are moot."""
        if isinstance(self.node, ast.Assign):
            parts = [p for target in self.node.targets for p in getattr(target, "elts", [target])]
            return {part.id for part in parts if isinstance(part, ast.Name)}
        if isinstance(self.node, ast.Import) and "." in self.node.names[0].name:
            return {self.node.names[0].asname or ""} - {""}
        return self.binds if isinstance(self.node, (*DEFINITIONS, *IMPORTS)) else set()

    @cached_property
    def binds(self) -> set[str]:
        """The names to which this may give a new value."""
        return {s.get_name() for s in self.symbols[0] if s.is_assigned() or s.is_imported()}

    @cached_property
    def binds_when_called(self) -> set[str]:
        inner = (symbol for scope in self.symbols[1:] for symbol in scope)
        return {
            s.get_name() for s in inner if s.is_global() and (s.is_assigned() or s.is_imported())
        }

    @cached_property
    def reads(self) -> set[str]:
        """The global names that this uses at any depth, and the files that it names."""
        every = (symbol for scope in self.symbols for symbol in scope)
        names = {s.get_name() for s in every if s.is_global() and s.is_referenced()}
        updated = (n.target for n in ast.walk(self.node) if isinstance(n, ast.AugAssign))
        names |= {root(target) for target in updated} & (self.binds | self.binds_when_called)
        return names | self.files | {f"{module}.*" for module in self.modules}

    @cached_property
    def symbols(self) -> list[list[symtable.Symbol]]:
        """The symbols of each scope, the outermost first."""
        try:
            scopes = [symtable.symtable(self.text, "cell", "exec")]
        except SyntaxError:  # Such as a misplaced `nonlocal`. Running it will report that.
            return [[]]
        for scope in scopes:
            scopes += scope.get_children()
        return [scope.get_symbols() for scope in scopes]

    @cached_property
    def files(self) -> set[str]:
        """The files that its strings name. helpers.py is "helpers.*", which no variable can be."""
        constants = (node.value for node in ast.walk(self.node) if isinstance(node, ast.Constant))
        texts = (text[:300] for text in constants if isinstance(text, str) and "\n" not in text)
        return {f"{stem}.*" for text in texts for stem in FILE_NAME.findall(text)}

    @cached_property
    def modules(self) -> set[str]:
        """Each part of the name of each module that this imports."""
        found = [node for node in ast.walk(self.node) if isinstance(node, IMPORTS)]
        names = [getattr(node, "module", None) or node.names[0].name for node in found]
        return {part for name in names for part in name.split(".")}

    @cached_property
    def stores_into(self) -> set[str]:
        """The names whose objects this writes into, as `cfg.half = 0.5` and `x[0] = 1` do."""
        return {
            root(node)
            for node in ast.walk(self.node)
            if isinstance(node, ast.Attribute | ast.Subscript)
            if not isinstance(node.ctx, ast.Load)
        }

    @cached_property
    def hands_over(self) -> set[str]:
        """The names whose objects a call may alter: by being their method, or being given them."""
        names = {root(decorator) for decorator in getattr(self.node, "decorator_list", [])}
        for call in ast.walk(self.node):
            if isinstance(call, ast.Call) and root(call.func) not in ONLY_LOOKS:
                given = [call.func, *call.args, *(keyword.value for keyword in call.keywords)]
                names |= {name for part in given for name in held_by(part)}
        return names

    @cached_property
    def shares(self) -> set[str]:
        """The names whose objects, or parts of them, this puts under another name."""
        match self.node:
            case ast.Assign(value=value) | ast.For(iter=value):
                return set(held_by(value))
        return set()

    @cached_property
    def sets_any_name(self) -> bool:
        return not self.name and bool(SETS_ANY_NAME.search(self.text))

    @cached_property
    def sets_the_scene(self) -> bool:
        return not self.name and bool(SETS_THE_SCENE.search(self.text))


@dataclass(eq=False)
class Statement:
    """Code in its place in a notebook, and the exercise that it answers, if any."""

    code: Code
    cell: str = field(repr=False)
    place: str
    exercise: str | None = None


def root(node: ast.AST) -> str:
    """The variable that `a.b[0].c()` begins with, or "" if it begins with none."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def held_by(node: ast.AST) -> Iterator[str]:
    """The variables whose objects an expression may give or contain."""
    if isinstance(node, ast.List | ast.Tuple | ast.Dict):
        for part in ast.iter_child_nodes(node):
            yield from held_by(part)
    elif name := root(node):
        yield name


def parse_cells(cells: list[str], file: str) -> tuple[list[Statement], dict[str, str]]:
    """Every statement in a notebook; and, for each cell that is not Python, the reason."""
    statements, broken = [], {}
    for number, cell in enumerate(cells, 1):
        place = f"{file}, code cell {number}"
        try:
            statements += [Statement(code, cell, place, code.decorated_as) for code in study(cell)]
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            line = f", line {error.lineno}" if isinstance(error, SyntaxError) else ""
            broken[cell] = f"Syntax error in {place}{line}: {getattr(error, 'msg', error)}."
    return statements, broken


@lru_cache(maxsize=2000)
def study(cell: str) -> list[Code]:
    codes = [Code(part, take_decorator(part)) for node in parse(cell) for part in split(node)]
    # Asking for the text makes code that is nested too deeply fail here, and not later.
    return [code for code in codes if code.text]


def parse(cell: str) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(cell).body
        except SyntaxError as error:
            try:
                from IPython.core.inputtransformer2 import TransformerManager
            except ImportError:  # A browser has no magics.
                raise error from None

            # These magics only wrap Python. The others become calls of IPython.
            cell = re.sub(r"\A(\s*)%%(time|capture|prun)\b.*", r"\1", cell)
            cell = re.sub(r"(?m)^( *(?:\w+ *= *)?)%time +", r"\1", cell)
            return ast.parse(TransformerManager().transform_cell(cell)).body


def split(node: ast.stmt) -> list[ast.stmt]:
    """`import a, b` as two statements, so that needing one does not load both."""
    match node:
        case ast.Import(names):
            return [ast.copy_location(ast.Import([alias]), node) for alias in names]
        case ast.ImportFrom(module, names, level):
            return [ast.copy_location(ast.ImportFrom(module, [a], level), node) for a in names]
    return [node]


def take_decorator(node: ast.stmt) -> str | None:
    """Remove `@exercise("name")`, which could swap in the course's version, and return the name."""
    match node:
        case ast.FunctionDef(decorator_list=decorators) | ast.ClassDef(decorator_list=decorators):
            for decorator in decorators:
                if name := exercise_named(decorator):
                    decorators.remove(decorator)
                    return name
        case ast.Assign([ast.Name()], ast.Call(decorator, [function])):
            if name := exercise_named(decorator):
                node.value = function
                return name
    return None


def exercise_named(decorator: ast.expr) -> str | None:
    match decorator:
        case ast.Call(ast.Name("exercise") | ast.Attribute(attr="exercise"), [ast.Constant(name)]):
            return str(name)
    return None
