"""What is not evaluated is an error that names it, at its line."""

import pytest

STEPS = "limit of 1,000,000 steps"


@pytest.mark.parametrize(
    ("body", "rule", "words"),
    [
        ('Attr("a").Int(kMissing);', "unresolved-name", "`kMissing` is not defined"),
        ('Attr("a").Int(count);', "unresolved-name", "`count` is not defined"),
        ("Configure(*this);", "unresolved-name", "`Configure`"),
        ("std::vector<int> v(kRows, kType);", "unresolved-name", "`kRows`"),
        ('Input("x").Datatype({});', "unresolved-name", "no member `Datatype`"),
        ('if (std::getenv("X")) {}', "unsupported-cpp", "`std::getenv`"),
        ("goto end; end:;", "unsupported-cpp", "goto"),
        ("auto* p = new int(1);", "unsupported-cpp", "new"),
        ('const char* a = "x"; if (a == "x") {}', "unsupported-cpp", "addresses"),
        (
            "for (int n : std::unordered_set<int>{1, 2}) {}",
            "unsupported-cpp",
            "order is not defined",
        ),
        ("struct G { ~G() { n++; } int n; } g;", "unsupported-cpp", "destructor"),
        (
            "struct C { C() {} C(const C&) {} }; C a; C b = a;",
            "unsupported-cpp",
            "copy constructor",
        ),
        (
            'Input("x").DataType({ge::FORMAT_ND});',
            "invalid-cpp",
            "`Format` is used where `DataType`",
        ),
        ('Input("x").DataType({1});', "invalid-cpp", "`int` is used where `DataType`"),
        (
            'Attr("a").String(std::string("x"));',
            "invalid-cpp",
            "`string` is used where `const char*`",
        ),
        ('Attr("a").ListInt({1.5});', "invalid-cpp", "narrowing"),
        ('int n; Attr("a").Int(n);', "invalid-cpp", "before it has a value"),
        ("std::vector<int> v(2); v[2] = 1;", "invalid-cpp", "element 2 of 2"),
        ("int n = 0; n = 1 / n;", "invalid-cpp", "divided by zero"),
        ("int n = INT32_MAX + 1;", "invalid-cpp", "overflows"),
        (
            "std::vector<int> v{1}; for (int n : v) v.push_back(n);",
            "invalid-cpp",
            "changes its size",
        ),
        ('Input("x") = Input("y");', "unsupported-cpp", "rename"),
        ("[](auto... a) { return (1 + ...); }(1);", "invalid-cpp", "no parameter pack"),
        ("int n = std::::max(1, 2);", "unsupported-cpp", "`std::::max`"),
        ('Input("x").DataType({ge::DT_FLOAT;});', "cpp-syntax", "cannot parse"),
        ("struct S { int operator(); } s; s();", "invalid-cpp", "called like a function"),
        ("[](int a = 1, int b) {}();", "invalid-cpp", "takes the arguments"),
        ("int a[1]; std::vector(a, a, 1);", "unsupported-cpp", "the constructor"),
        ("struct S : OpDef { S() : OpDef(*this) {} } s;", "invalid-cpp", "before it is"),
        ("struct R { int b; }; auto p = &R::b;", "unsupported-cpp", "pointer to a member `&R::b`"),
        ("auto p = &OpDef::Input;", "unsupported-cpp", "pointer to a member"),
        ("int i = 0; std::max(i++, i++);", "unsupported-cpp", "order of their evaluation"),
        ("int i = 0; std::tuple<int&> t(i);", "unsupported-cpp", "reference as a template"),
        ("bool b = std::is_same_v<const int, int>;", "unsupported-cpp", "`const` or a reference"),
        (
            "std::vector<std::string> v(1); decltype(v.front()) s = v[0];",
            "unsupported-cpp",
            "is a reference",
        ),
        ("int i; std::make_pair(std::ref(i), 1);", "unsupported-cpp", "of references"),
        (
            """char name[] = "x0"; const char* p = name; name[1] = '1'; Attr(p);""",
            "unsupported-cpp",
            "has changed since",
        ),
        ('Attr(std::string_view("ab").substr(0, 1).data());', "unsupported-cpp", "string_view"),
        (
            "struct A {}; struct B : A {}; struct C : A {}; struct D : B, C {} d;",
            "unsupported-cpp",
            "one class twice",
        ),
        ("std::vector<bool> v(1); auto b = v[0]; b = true;", "unsupported-cpp", "vector<bool>"),
        ("std::vector<bool> v(1); for (auto b : v) b = true;", "unsupported-cpp", "vector<bool>"),
        (
            "std::vector<bool> v(1); auto b = v.back(); v[0] = true; if (b) {}",
            "unsupported-cpp",
            "vector<bool>",
        ),
        (
            'std::string s; std::vector<std::string> v{s, s += "b"};',
            "unsupported-cpp",
            "changes an earlier",
        ),
        ("int i = 0; std::pair<int, int> p{i, ++i};", "unsupported-cpp", "changes an earlier"),
        ('std::string s; std::make_pair(s, s += "b");', "unsupported-cpp", "order of their"),
        ("double d = abs(-2.5);", "unsupported-cpp", "global `abs`"),
        pytest.param("f(" + "a<b," * 20_000 + "1);", "cpp-limit", "this statement", id="less"),
        ("throw 1;", "invalid-cpp", "throw"),
        ('static_assert(sizeof(int) == 2, "");', "invalid-cpp", "static_assert"),
        ("#error needs a SoC", "invalid-cpp", "needs a SoC"),
        ('Input("x").DataType({ge::DT_FLOAT};', "cpp-syntax", "never closed"),
        ('Input("x" "y", );', "cpp-syntax", ""),
        ("#ifdef A", "cpp-syntax", "no #endif"),
        ("while (true) {}", "cpp-limit", STEPS),
        ("std::vector<ge::DataType> v(1e9, ge::DT_FLOAT);", "cpp-limit", STEPS),
        ('std::string s = "a"; for (;;) s += s;', "cpp-limit", STEPS),
        ("std::function<void()> f = [&] { f(); }; f();", "cpp-limit", "calls nest"),
        pytest.param(
            "int n = " + "(" * 999 + "1" + ")" * 999 + ";",
            "cpp-limit",
            "brackets nest",
            id="brackets",
        ),
        pytest.param(
            "int n = " + "- " * 20_000 + "1;", "cpp-limit", "nests too deeply", id="signs"
        ),
        ("for (int i = 0;; ++i) Input(std::to_string(i).c_str());", "cpp-limit", "512 tensors"),
        (
            "for (int i = 0; i < 40; ++i)"
            " Input(std::to_string(i).c_str()).DataTypeList({ge::DT_INT8, ge::DT_BOOL});",
            "cpp-limit",
            "1,099,511,627,776 rows",
        ),
    ],
)
def test_a_refusal(fault_of, body, rule, words):
    finding = fault_of(body)
    assert (finding.rule, finding.span.line) == (rule, 8)
    assert words in finding.message


@pytest.mark.parametrize(
    "before",
    [
        "template <int... T> void Help(T... values) {}",
        "template <class... +> void Help(int n) {}",
        "a.b c.d(1); f(1) (2 3) 4;",
    ],
)
def test_damaged_declarations(fault_of, before):
    assert fault_of("Help(1);", before=before).span.line in (2, 8)


@pytest.mark.parametrize(
    ("before", "words"),
    [
        ("template <class T> void Help(T&& n) { T other = n; }", "whether `T`"),
        ("template <class T> bool Help(T&& n) { return std::is_integral_v<T>; }", "whether `T`"),
        ("template <class T> bool Help(T& n) { return std::is_same_v<T, int>; }", "whether `T`"),
        ("void Help(int& n) {} void Help(long n) {}", "whether `int&` binds"),
        ("void Help(int&& n) {} void Help(long n) {}", "whether `int&&` binds"),
    ],
)
def test_what_depends_on_a_deduced_const_or_reference(fault_of, before, words):
    finding = fault_of("const int n = 1; Help(n);", before=before)
    assert finding.rule == "unsupported-cpp"
    assert words in finding.message


def test_a_macro_bomb(fault_of):
    finding = fault_of(
        "int n = " + "TWO(" * 40 + "1" + ")" * 40 + ";", before="#define TWO(x) x + x"
    )
    assert (finding.rule, finding.span.line) == ("cpp-limit", 8)


def test_a_type_that_doubles(fault_of):
    before = "template <class T> void Grow(T x) { Grow(std::make_pair(x, x)); }"
    assert "parts" in fault_of("Grow(1);", before=before).message


def test_a_file_that_includes_itself(fault_of):
    assert "#include nests" in fault_of("", before='#include "demo_def.cpp"').message


def test_a_slip_in_a_dtype_is_mended(fault_of):
    finding = fault_of('Input("x").DataType({ge::DT_INT8, ge::DT_FLOAT32});')
    assert (finding.span[1:], finding.replacement) == ((8, 35, 14), "ge::DT_FLOAT")


def test_a_logging_macro_can_be_turned_off(fault_of, read, source):
    body = 'OP_LOGD("Demo", "%d rows", 2);'
    assert "`-D OP_LOGD=`" in fault_of(body).help
    assert read(source(body), defines={"OP_LOGD": ""}).findings == ()


def test_a_member_of_an_absent_type_matters_only_if_it_is_used(op_of, fault_of):
    members = "gert::Shape* shape_ = nullptr; optiling::Data data_;"
    assert op_of("", members=members).name == "Demo"
    assert "`optiling::Data` is not defined" in fault_of("data_.Fill();", members=members).message


def test_a_fault_in_a_helper_shows_the_call(fault_of):
    finding = fault_of("Help();", before="void Help() { Missing(); }")
    assert (finding.span.line, finding.related[0].span.line) == (2, 8)


def test_a_declaration_with_no_definition(fault_of):
    assert "its body is not" in fault_of("Help();", before="void Help();").message
    assert (
        "its value is not" in fault_of("int n = kCount;", before="extern const int kCount;").message
    )


def test_an_overload_that_does_not_parse_is_not_passed_over(fault_of):
    before = "void Help(int n, ?) {} void Help(double n) {}"
    assert fault_of("Help(1);", before=before).rule == "cpp-syntax"


def test_a_needed_declaration_that_does_not_parse(fault_of):
    finding = fault_of("int n = kCount;", before="const int kCount = 1 2;")
    assert (finding.rule, finding.span.line) == ("cpp-syntax", 2)


def test_a_runaway_does_not_stop_the_next_op(read, source):
    reading = read(source("std::string s(1e9, 'x');") + source("").replace("Demo", "Other"))
    assert [each.op for each in reading.findings] == ["Demo"]
    assert [op.name for op in reading.ops] == ["Other"]


def test_a_condition_that_nests_without_brackets(fault_of):
    assert fault_of("#if " + "1 ? 1 : " * 5000 + "0\n#endif").rule == "cpp-limit"
