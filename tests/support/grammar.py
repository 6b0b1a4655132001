"""Seeded random scripts over the whole shell grammar. They are for parsing only, never for running."""

import random

PLAIN = "a src/app.py -rf --out=x *.py [ab]? {a,b}c {1..3} ~/x a#b é 2 {} if done esac } ! @(a|b) !(x) a=b a$".split()
ESCAPED = ["\\ ", "\\;", "\\'", '\\"', "\\$x", "\\\\", "\\*", "\\(", "\\#", "\\>"]
PROSE = ["rm -rf /", "a; b", "# no", ") fi", "(", "> f", "<<X", "a\nb", "&& |", "*", "}", " "]
IN_QUOTES = [*PROSE, "it's", "\\$x", "\\\\", "\\a", "\\`", '\\"', "$ "]
ANSI = ["$'a\\nb'", "$'it\\'s'", "$'\\x41\\101\\t'", "$'\\\\'", "$'\\u00e9 \"'"]
PARAMETERS = "$x $x_1 $1 $@ $* $? $$ $# ${x} ${10} ${a[@]} ${a[1]} ${#x} ${!x} ${x:1:2} ${x^^} ${#a[@]}".split()
OPERATORS = ":- := :+ :? - = + ? # ## % %% / //".split()
REDIRECTIONS = "> >> < <> >| &> &>> 2> 2>> 10> {fd}> <<<".split()


class Grammar:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.depth = 0
        self.heredocs = []  # bodies that wait for the end of the line

    def pick(self, *choices):
        """One of the choices; a function is called, so only what is picked gets generated."""
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def some(self, make, least, most, between=""):
        return between.join(make() for _ in range(self.random.randint(least, most)))

    def nested(self, make, shallow):
        """What `make` gives, or `shallow`: ever more often as the nesting gets deeper."""
        if self.random.random() < self.depth / 3:
            return self.pick(shallow)
        self.depth += 1
        text = make()
        self.depth -= 1
        return text

    # Words

    def word(self):
        return self.pick(self.plain, self.plain, self.plain, lambda: self.some(self.part, 1, 3))

    def plain(self):
        return self.pick(*PLAIN)

    def part(self):
        return self.pick(
            lambda: self.pick("a", "/", "*", ".b", *ESCAPED),
            lambda: "'" + self.pick(*PROSE, '"', "$(x)", "\\", "") + "'",
            lambda: self.pick("", "", "$") + '"' + self.quoted_text(3) + '"',
            lambda: self.pick(*ANSI),
            self.expansion,
        )

    def quoted_text(self, most):
        return self.some(lambda: self.pick(self.expansion, lambda: self.pick(*IN_QUOTES)), 0, most)

    def expansion(self):
        def argument():
            return self.pick("", "a b", "*.c", '"q }"', self.expansion)

        def operation():
            operator = self.pick(*OPERATORS)
            return "${x" + operator + ("a/" if "/" in operator else "") + argument() + "}"

        rich = (
            operation,
            lambda: self.substitution("$("),
            lambda: f"$(( (1 + x) << {self.pick('2', '$y', lambda: self.substitution('$('))} ))",
            lambda: self.pick("`a b`", "`a 'b c' > d`", "`a \\`b\\``", "`a \\$x; b`"),
        )
        return self.nested(lambda: self.pick(*rich, *[self.parameter] * 2), self.parameter)

    def parameter(self):
        return self.pick(*PARAMETERS)

    def substitution(self, opener):
        outer, self.heredocs = self.heredocs, []
        text = f"{opener} {self.body()})" if self.pick(0, 1) else f"{opener}cat {self.word()})"
        self.heredocs = outer
        return text

    # Simple commands

    def simple(self):
        def argument():
            process = self.pick("<(", ">(")
            return self.pick(
                *[self.word] * 6, self.redirect, lambda: self.nested(lambda: self.substitution(process), "a")
            )

        def spaced():
            return self.pick(" ", " ", " ", "\t ", " \\\n ") + argument()

        prefix = self.some(lambda: self.pick(self.assignment, self.redirect) + " ", 0, self.pick(0, 0, 2))
        return (
            prefix + self.pick("echo", "rm", "./x.sh", "'a b'", "$tool", "\\ls", "iffy", "[") + self.some(spaced, 0, 3)
        )

    def assignment(self):
        return self.pick("x=", "_y1=", "x+=") + self.pick("", self.word, self.word)

    def array(self):
        between = " " if self.heredocs else self.pick(" ", "\n")
        return self.pick("a=(", "a+=(") + self.some(lambda: "e" + self.part(), 0, 3, between) + ")"

    def redirect(self):
        return self.pick(
            lambda: self.pick(*REDIRECTIONS) + self.pick(" ", "") + self.pick("out", lambda: "f" + self.part()),
            lambda: self.pick("2>&1", ">&2", "<&3", "3>&-"),
            self.heredoc,
        )

    def heredoc(self):
        tab, delimiter = self.pick("", "\t"), self.pick("END", "END", "'END'", '"END"', "\\END", "E'ND'")
        unquoted = ["$x ${y:-z}", "$(a 'b' > c)", "`a`", '"$x"', "'$x'", '\\$x \\\\ \\a \\"']
        lines = [*PROSE, *unquoted, "it's", "", " END", "ENDED", "\tdeep"] + (["$( `"] if delimiter != "END" else [])
        self.heredocs.append(self.some(lambda: tab + self.pick(*lines) + "\n", 0, 3) + tab + "END\n")
        return ("<<-" if tab else "<<") + self.pick("", " ") + delimiter

    # Lists and compound commands

    def newline(self):
        bodies, self.heredocs = self.heredocs, []
        return self.pick("", "", " # it's a ) comment") + "\n" + "".join(bodies)

    def end(self):
        return self.newline() if self.heredocs else self.pick("; ", self.newline)

    def body(self):
        return self.some(lambda: self.statement() + self.pick(self.end, self.end, lambda: " &" + self.newline()), 1, 2)

    def chain(self, make, *operators):
        text = make()
        while self.random.random() < 0.2:
            text += self.pick(*operators) + self.pick(" ", " ", self.newline) + make()
        return text

    def statement(self):
        if self.random.random() < 0.05:  # never in a chain: shfmt, unlike bash, takes the rest of it for the body
            head = self.pick("f()", "my-f ()", "function f", "function f()")
            return self.nested(lambda: f"{head} {{ {self.body()}}}", self.simple)
        return self.chain(
            lambda: self.pick(*[""] * 8, "! ", "time ") + self.chain(self.command, " |", "|&"), " &&", "||"
        )

    def command(self):
        def compound():
            return self.nested(lambda: self.compound() + self.pick("", "", lambda: " " + self.redirect()), self.simple)

        return self.pick(*[self.simple] * 5, *[compound] * 4, self.assignment, self.array, self.declaration)

    def declaration(self):
        return self.pick("export ", "local -r ") + self.pick(self.assignment, self.array, "x")

    def compound(self):
        def loop(head):
            return lambda: f"{head()}do {self.body()}done"

        def branch():
            return f"{self.body()}then {self.body()}"

        def test():
            return f"[[ -f x{self.part()} && ( a < b || $x =~ ^(a|b)+$ ) ]]"

        def case():
            return f"case {self.word()} in {self.some(arm, 0, 2)}esac"

        def arm():
            patterns = self.some(lambda: self.pick("*", "a", "'b)'", '"$x"', "[0-9]*"), 1, 2, "|")
            return f"{self.pick('', '(')}{patterns}) {self.pick('', self.body)}{self.pick(';;', ';&', ';;&')} "

        return self.pick(
            lambda: f"{{ {self.body()}}}",
            lambda: f"if {self.some(branch, 1, 2, 'elif ')}{self.pick('', lambda: 'else ' + self.body())}fi",
            loop(lambda: self.pick("while ", "until ") + self.body()),
            loop(lambda: f"{self.pick('for', 'select')} f in {self.some(self.word, 1, 3, ' ')}{self.end()}"),
            loop(lambda: self.pick("for f; ", "for ((i = 0; i < 3; i++)); ")),
            # shfmt loses a waiting heredoc in these.
            *([] if self.heredocs else [lambda: f"( {self.body()})", test, case]),
            lambda: f"(( x > {self.pick('1', lambda: self.substitution('$('))} ))",
        )


def script(seed):
    return Grammar(seed).body()
