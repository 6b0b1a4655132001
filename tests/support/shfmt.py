"""shfmt's syntax tree, rebuilt from our nodes so that the two parsers can be compared."""

import json
import re
import subprocess

from harness.guard.shell import nodes
from support import KIT

SHFMT = KIT / ".tools/venv/bin/shfmt"


def parse(text):
    done = subprocess.run([SHFMT, "-ln=bash", "--to-json"], input=text.encode(), capture_output=True)
    if done.returncode:
        raise SyntaxError(done.stderr.decode())
    return body(json.loads(done.stdout))


def body(node, key="Stmts"):
    return [nodes.Statement(pipelines(child, ""), child.get("Background", False)) for child in node.get(key, [])]


def pipelines(statement, joiner):
    node = statement.get("Cmd", {})
    if node.get("Op") in ("&&", "||"):
        return pipelines(node["X"], joiner) + pipelines(node["Y"], node["Op"])
    if node.get("Type") == "TimeClause":
        return pipelines(node["Stmt"], joiner)
    return [nodes.Pipeline(joiner, commands(statement), statement.get("Negated", False))]


def commands(statement):
    node = statement.get("Cmd", {"Type": "CallExpr"})
    if node["Type"] == "BinaryCmd":
        return commands(node["X"]) + commands(node["Y"])
    result = command(node)
    if "Redirs" in statement:
        if node["Type"] not in ("CallExpr", "DeclClause", "Block", "Subshell"):
            result = nodes.Group([nodes.Statement([nodes.Pipeline("", [result])])], False)
        result.redirects = [redirect(child) for child in statement["Redirs"]]
    return [result]


def command(node):
    kind = node["Type"]
    if kind == "CallExpr":
        assignments = [
            nodes.Assignment(child["Name"]["Value"], assigned(child), "Append" in child)
            for child in node.get("Assigns", [])
        ]
        return nodes.Simple(assignments, words(node, "Args"), [])
    if kind == "DeclClause":
        return nodes.Simple([], [word({"Parts": [node["Variant"]]}), *map(declared, node.get("Args", []))], [])
    if kind in ("TestClause", "ArithmCmd"):
        bracket = nodes.Word([nodes.Text("[[" if kind == "TestClause" else "((", True)])
        return nodes.Simple([], [bracket, nodes.Word(substitutions(node))], [])
    if kind in ("Block", "Subshell"):
        return nodes.Group(body(node), kind == "Subshell")
    if kind == "IfClause":
        branches = []
        while node:
            branches.append((body(node, "Cond"), body(node, "Then")))
            node = node.get("Else")
        return nodes.If(branches)
    if kind == "WhileClause":
        return nodes.Loop("", [], body(node, "Cond"), body(node, "Do"), "Until" in node)
    if kind == "ForClause":
        head = node["Loop"]
        if head["Type"] == "CStyleLoop":
            return nodes.Loop("", [nodes.Word([nodes.Arithmetic(substitutions(head))])], [], body(node, "Do"))
        items = words(head, "Items") if "InPos" in head else [nodes.Word([nodes.Parameter("@", True)])]
        return nodes.Loop(head["Name"]["Value"], items, [], body(node, "Do"))
    if kind == "CaseClause":
        return nodes.Case(word(node["Word"]), [(words(arm, "Patterns"), body(arm)) for arm in node.get("Items", [])])
    assert kind == "FuncDecl", kind
    return nodes.Function(node["Name"]["Value"], *commands(node["Body"]))


def assigned(node):
    array = [word(child["Value"]) for child in node["Array"].get("Elems", [])] if "Array" in node else None
    return nodes.Word(parts(node.get("Value", {})), None, array)


def declared(node):
    """To us an argument of `export` is a word like any other."""
    value = assigned(node)
    sign = "" if "Naked" in node else "+=" if "Append" in node else "="
    value.parts = [nodes.Text(node.get("Name", {}).get("Value", "") + sign, False), *value.parts]
    return value


def redirect(node):
    operator, target = node["Op"].replace(">|", ">"), word(node["Word"])
    if operator in ("<<", "<<-"):
        pieces = node.get("Hdoc", {}).get("Parts", [])
        for index, piece in enumerate(pieces):
            if operator == "<<-" and piece["Type"] == "Lit":  # shfmt keeps the tabs
                piece["Value"] = re.sub(r"\n\t+", "\n", piece["Value"] if index else piece["Value"].lstrip("\t"))
        if any(part.quoted for part in target.parts):
            target = nodes.Word([nodes.Text("".join(piece["Value"] for piece in pieces), True)])
        else:
            target = nodes.Word(parts({"Parts": pieces}, escapes="$`\\"))
    return nodes.Redirect(node.get("N", {}).get("Value", ""), operator, target)


def words(node, key):
    return [word(child) for child in node.get(key, [])]


def word(node):
    return nodes.Word(parts(node))


def parts(node, escapes=""):
    """`escapes` are the characters that a backslash escapes inside the surrounding quotes, if there are any."""
    return [found for child in node.get("Parts", []) for found in part(child, escapes)]


def part(node, escapes):
    kind, value, quoted = node.get("Type", "Lit"), node.get("Value", ""), bool(escapes)
    if kind == "Lit":
        pieces = re.findall(r"\\.|.", value, re.DOTALL)
        return [
            nodes.Text(piece[-1] if not quoted or piece[-1] in escapes else piece, quoted or piece[0] in "\\$")
            for piece in pieces
        ]
    if kind == "SglQuoted":  # Python's escapes are near enough to those of $'…'
        return [nodes.Text(value.encode().decode("unicode_escape") if "Dollar" in node else value, True)]
    if kind == "DblQuoted":
        return parts(node, '$`"\\')
    if kind == "ExtGlob":
        return [nodes.Text(f"{node['Op']}{node['Pattern']['Value']})", False)]
    if kind in ("CmdSubst", "ProcSubst"):
        return [nodes.Substitution(node.get("Op", "$("), body(node), quoted)]
    if kind == "ArithmExp":
        return [nodes.Arithmetic(substitutions(node))]
    assert kind == "ParamExp", kind
    return [parameter(node, escapes)]


def parameter(node, escapes):
    operator, argument = node.get("Exp", {}).get("Op", ""), node.get("Exp", {}).get("Word", {})
    if "Repl" in node:
        operator = "//" if "All" in node["Repl"] else "/"
        old, new = (node["Repl"].get(key, {}).get("Parts", []) for key in ("Orig", "With"))
        argument = {"Parts": [*old, {"Value": "/"}, *new]}
    if {"Length", "Excl", "Slice"} & set(node) or operator[:1] in ("^", ",", "@"):
        expansion = nodes.Expansion(False, False)
        expansion.argument = substitutions(node)
        return expansion
    index = "".join(child.get("Value", "") for child in node.get("Index", {}).get("Parts", []))
    pattern = operator[:1] in ("#", "%", "/")
    return nodes.Parameter(
        node["Param"]["Value"], bool(escapes), index, operator, parts(argument, "" if pattern else escapes)
    )


def substitutions(node):
    """The outermost command substitutions anywhere in `node`."""
    if isinstance(node, dict):
        return part(node, "") if node.get("Type") == "CmdSubst" else substitutions(list(node.values()))
    return [found for child in node for found in substitutions(child)] if isinstance(node, list) else []
