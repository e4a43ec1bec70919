"""The build keeps private names apart, and the linter refuses a name that is defined twice."""
import subprocess
import sys
import unittest
from pathlib import Path

from harness import scratch_folder

NAMES = Path(__file__).resolve().parents[2] / "ops/cmake/names.py"


def private(code):
    return public(f"namespace {{\n\n{code}\n\n}}  // namespace")


def public(code, namespace="hearth"):
    return f"namespace {namespace} {{\n\n{code}\n\n}}  // namespace {namespace}\n"


class NamesTest(unittest.TestCase):
    def run_on(self, command, *sources, header=""):
        root = scratch_folder(self)
        (root / "f").mkdir()
        (root / "f/h.h").write_text(header)
        names = [f"f/{i}.cc" for i in range(len(sources))]
        for name, source in zip(names, sources):
            (root / name).write_text(source)
        return subprocess.run([sys.executable, NAMES, command, *names], cwd=root, text=True,
                              capture_output=True)

    def test_files_with_the_same_private_name_get_units_apart(self):
        for code in ["int Size(int a) { return a; }", "constexpr int kMost = 3;", "struct Row {};",
                     "class Row final : public Base {};", "using Rows = std::vector<int>;",
                     "template <typename T>\nstd::map<T, std::vector<T>>\nSize(T a) {}",
                     "const char* const kNames[] = {};", "#define TWICE(a) a a",
                     "[[nodiscard]] std::function<void(int)> Make() {}"]:
            with self.subTest(code):
                units = self.run_on("units", private(code), private("int other;"), private(code))
                self.assertEqual(units.stdout, "f_0;f_0;f_2")

    def test_a_private_name_cannot_take_over_a_public_one(self):
        user = '#include "f/h.h"\n'
        units = self.run_on("units", private("int Size(int);"), user,
                            header=public("int Size(double);"))
        self.assertEqual(units.stdout, "f_0;f_1")
        units = self.run_on("units", private("enum A { kOne, kTwo };"), public("int a = kTwo;"))
        self.assertEqual(units.stdout, "f_0;f_1")

    def test_comments_text_and_members_do_not_part_files(self):
        other = public('// Size\nint a = b.Size("Size") + c->Size();')
        self.assertEqual(self.run_on("units", private("int Size();"), other).stdout, "f_0;f_0")

    def test_a_name_that_the_linker_would_merge_is_refused(self):
        for code in ["struct Row {\n  int a;\n};", "inline int Row() { return 1; }"]:
            with self.subTest(code):
                twice = self.run_on("check", public(code), public(code))
                self.assertEqual(twice.returncode, 1)
                self.assertIn("f/1.cc: hearth::Row is also defined in f/0.cc", twice.stderr)
                apart = self.run_on("check", public(code), public(code, "other"), private(code),
                                    public("struct Row;"))
                self.assertEqual(apart.returncode, 0)


if __name__ == "__main__":
    unittest.main()
