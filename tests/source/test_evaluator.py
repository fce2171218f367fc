"""Each snippet fills `out`, and a real compiler says what that must hold."""

import os
import subprocess

import pytest

from ascbuild.operators.enumerators import HOST_MACROS
from ascbuild.source import Reader

INCLUDES = "".join(
    f"#include <{name}>\n" for name in ("algorithm", "array", "cstdint", "cstring", "map", "string", "vector")
)
SNIPPETS = {
    "arithmetic": ("", "uint8_t b = 250; b += 10; out = {b, -7 / 2, -7 % 3, 1 << 4, int(2.9f), 0u - 1, sizeof(b)};"),
    "loops": (
        "",
        """for (size_t i = 3; i-- > 0;) { if (i == 1) continue; out.push_back(i); }
           int n = 0; do { ++n; } while (false); while (true) { if (++n > 4) break; } out.push_back(n);""",
    ),
    "switch": (
        """int f(int n) { int r = 0;
           switch (n) { case 1: case 2: r += 1; case 3: r += 2; break; default: r = 9; } return r; }""",
        "for (int n : {1, 3, 4}) out.push_back(f(n));",
    ),
    "optional_clauses": (
        "",
        """bool on = false; if (on = true; !on) out.push_back(1); if (int n = 2) out.push_back(n);
           for (int i = 3;; ++i) { if (i > 4) break; out.push_back(i); }""",
    ),
    "copies_and_references": (
        "void grow(std::vector<int> a, std::vector<int>& b, int by = 4) { a.push_back(by); b.push_back(by); }",
        """std::vector<int> a(2, 7), b = a; grow(a, b); for (auto& n : b) ++n; for (auto n : a) ++n;
           out.insert(out.end(), a.begin(), a.end()); out.insert(out.end(), b.begin(), b.end());""",
    ),
    "array_parameters": (
        "void bump(int items[2]) { ++items[1]; } int last(const int items[]) { return *++items; }",
        "int both[2] = {1, 2}; bump(both); out = {last(both)};",
    ),
    "lambdas": (
        "",
        """int n = 1; auto then = [=] { return n; }; auto now = [&](auto by) { return n + by; }; n = 5;
           std::array<int, 3> items{{then(), now(2)}};
           std::for_each(items.begin(), items.end(), [&out](int item) { out.push_back(item); });""",
    ),
    "templates": (
        """template <size_t N, class... T> constexpr std::array<int, N> fill(T... parts) {
               std::array<int, N> all{}; for (size_t i = 0; i < N; ++i) all[i] = (parts + ...) * i; return all; }
           constexpr auto table = fill<3>(1, 2);""",
        "for (int item : table) out.push_back(item);",
    ),
    "maps_and_strings": (
        'static const std::map<std::string, std::vector<int>> lists = {{"b", {1, 2}}, {"a", {3}}};',
        """std::string key = "a"; out.push_back(lists.find(key)->second[0]); out.push_back(strcmp(key.c_str(), "a"));
           for (const auto& entry : lists) out.push_back(entry.second.size());""",
    ),
    "nested_arrays": ("", "std::array<std::array<int, 2>, 2> rows{{{1, 2}, {3, 4}}}; out = {rows[1][0]};"),
    "literals": (
        'const char kSoc[] = "one"; const char* kSocs[] = {"one", "two"};',
        'for (const char* soc : kSocs) out.insert(out.end(), {soc == "one", soc == kSoc, strcmp(soc, kSoc) == 0});',
    ),
    "classes": (
        """struct Sum { int total = 10; template <class T> Sum(int first, const std::vector<T>& rest) {
               total += first; for (T n : rest) total += n; } int get() const { return total; } };
           struct Plain { int a; int b = 6; }; const std::vector<char> small{1, 2};""",
        "std::vector<Sum> sums{{1, small}, {2, small}}; Plain p{3}; out = {sums[0].get(), sums[1].get(), p.a, p.b};",
    ),
    "earlier_initializers": (
        "std::vector<int64_t> shared; bool filled = [] { shared.push_back(8); return true; }();",
        "out = shared;",
    ),
}


def function(name, before, body):
    run = f"std::vector<int64_t> run() {{ std::vector<int64_t> out;\n{body}\nreturn out; }}"
    return f"namespace {name}_ {{ {before}\n{run} }}\n"


def evaluate(folder, before, body):
    source = folder / "demo_def.cpp"
    demo = 'struct Demo : ops::OpDef { Demo(const char* n) : OpDef(n) { Attr("a").ListInt(demo_::run()); } };'
    source.write_text(f"{INCLUDES}{function('demo', before, body)}{demo}\nOP_ADD(Demo);")
    found = Reader(folder / "read").definitions(source, [], HOST_MACROS)
    return found.refused.get("Demo") or found.read["Demo"].parts[0].recording.calls[0].args[0]


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    program = tmp_path_factory.mktemp("snippets") / "program"
    prints = "".join(f'for (long n : {name}_::run()) printf("%ld ", n); puts("");' for name in SNIPPETS)
    functions = "".join(function(name, *snippet) for name, snippet in SNIPPETS.items())
    source = f"{INCLUDES}#include <cstdio>\n{functions}int main() {{ {prints} }}"
    command = [os.environ.get("CXX", "c++"), "-std=c++17", "-xc++", "-", "-o", program]
    subprocess.run(command, input=source, text=True, check=True)
    lines = subprocess.check_output([program], text=True).splitlines()
    return {name: list(map(int, line.split())) for name, line in zip(SNIPPETS, lines, strict=True)}


@pytest.mark.parametrize("name", SNIPPETS)
def test_agrees_with_a_compiler(tmp_path, compiled, name):
    assert evaluate(tmp_path, *SNIPPETS[name]) == compiled[name]


@pytest.mark.parametrize(
    ("before", "body", "reason"),
    [
        ("", "out.push_back(1); unknown(out);", "unknown"),
        ("Missing broken = 3;", "if (broken) out.push_back(1);", "Missing"),
        ("void add(Missing, std::vector<int64_t>&);", "add(1, out);", "Missing"),
        ("Missing broken = 3;\n#define ADD if (broken) out.push_back(1)", "ADD;", "cannot evaluate"),
        ("Missing broken = 3;\n#define ADD out.push_back(broken)", "ADD;", ""),
        ("void add(Missing, std::vector<int64_t>&);\n#define ADD add(1, out)", "ADD;", ""),
        ("struct Broken { Missing m; int n; };\n#define ADD Broken b{}; out.push_back(b.n)", "ADD;", ""),
        ("using Alias = Missing;", "Alias n = 1; out.push_back(n);", "Alias"),
        ("int elsewhere();", "out.push_back(elsewhere());", "another file"),
        ("extern int elsewhere;", "out.push_back(elsewhere);", "another file"),
        ("", "int unset; out.push_back(unset);", "no value yet"),
        ("", "int some[2]; some[0] = 1; out.push_back(some[1]);", "no value yet"),
        ("Missing broken = 3; constexpr int f() { if (broken) return 2; return 1; }", "out = {f()};", "Missing"),
        ("enum Sizes { kSmall = missing, kLarge };", "out = {kLarge};", "missing"),
        ("", "out[2] = 1;", "element 2"),
        ("", "int zero = 0; out.push_back(1 / zero);", "division by zero"),
        ("", "goto end; out.push_back(1); end:;", "this kind of statement"),
        ("", "int n = 0; switch (n = 1; n) { case 1: out.push_back(1); }", "initializer in a `switch`"),
        ("", "switch (2) { case 1 ... 3: out.push_back(1); }", "range of cases"),
        ("", "switch (2) { case 1: { case 2: out.push_back(1); } }", "label inside"),
        ("", "bool on; for (on = false;;) { out.push_back(1); break; }", "these clauses"),
        ("", "int n = 2; for (; int left = n; --n) out.push_back(left);", "declares its condition"),
        ("", "while (true) {}", "still running"),
        ("int deep() { return deep(); }", "deep();", "nest this deeply"),
        ("struct Guard { std::vector<int64_t>* v; ~Guard() { v->clear(); } };", "Guard guard{&out};", "destructor"),
    ],
)
def test_refuses_rather_than_guesses(tmp_path, before, body, reason):
    refusal = evaluate(tmp_path, before, body)
    assert "demo_def.cpp:" in refusal
    assert reason in refusal


def test_errors_in_code_that_does_not_run_are_harmless(tmp_path):
    assert evaluate(tmp_path, '#include "absent.h"\nvoid tile() { unknown(); }\nMissing other;', "out = {1};") == [1]


def test_the_class_of_an_operator_may_have_a_destructor_and_a_template_for_a_base(tmp_path):
    source = tmp_path / "demo_def.cpp"
    source.write_text("""
        template <int N> struct Base : ops::OpDef { Base(const char* n) : OpDef(n) { Attr("a").Int(N); } };
        struct Demo : Base<2> { int count = 1; Demo(const char* n) : Base<2>(n) {} ~Demo() { count = 0; } };
        OP_ADD(Demo);""")
    found = Reader(tmp_path / "read").definitions(source, [], HOST_MACROS)
    assert found.read["Demo"].parts[0].recording.calls[0].args == [2]
