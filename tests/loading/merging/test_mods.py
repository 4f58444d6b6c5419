from functools import partial
from itertools import permutations

import pytest

from support.trees import load, merge_texts, write_files

FAMILY = """
vars = { pace = 10, hero = "Ada", open = true }
formulas.twice = "pace * 2"
input.jump = ["space"]
prefabs.beast = { velocity = ["{pace}", 4], collider.size = 10, vars = { hp = 100, bite = 0.1 } }
prefabs.wolf = { extends = "beast", vars.hp = 7 }
prefabs.bird.extends = "beast"
prefabs.griffin.extends = ["bird", "wolf"]
prefabs.statue = { extends = "beast", velocity = false }
scenes.base.rules.count = { on = "tick", do = "pace += 1" }
scenes.level = { extends = "base", rules.own = { on = "start", do = "pace = 0" } }
"""


@pytest.fixture
def merged(tmp_path):
    return partial(merge_texts, tmp_path)


def lines_of(node):
    places = [step.edit_place or step.place for step in node.history()]
    return [f"{place.source.name[-7:]}:{place.line}" for place in places]


class TestMerging:
    def test_tables_merge_and_other_values_replace_in_place(self, merged):
        result = merged("t = { a = 1, b = [1, 2], c = 3 }", "t = { z = 0, b = [9] }")
        assert list(result["t"].items()) == [("a", 1), ("b", [9]), ("c", 3), ("z", 0)]

    def test_false_remembers_what_it_removes(self, merged):
        result = merged("t = { a = 1, b = { x = 1 } }", "t = { a = false, b = false, c = false }", "t.a = false")
        assert result.node("t.a").earlier.value == 1
        assert result.node("t.b").earlier.plain() == {"x": 1}
        assert result.node("t.c").earlier is None

    def test_a_table_over_false_starts_afresh(self, merged):
        assert merged("t.x = 1", "t = false", "t.y = 2")["t"] == {"y": 2}

    def test_history_runs_from_parent_through_mods_to_edits(self, merged):
        result = merged(FAMILY, "mod.multiply.prefabs.beast.vars.hp = 2\n", "\nprefabs.wolf.vars.hp = 8")
        node = result.node("prefabs.wolf.vars.hp")
        assert [step.value for step in node.history()] == [100, 7, 8, 16]
        assert lines_of(node) == ["me.toml:5", "me.toml:6", "m2.toml:2", "m1.toml:1"]

    def test_the_first_scene_is_the_main_files_that_remains(self, merged):
        game, files = 'include = "x.toml"\nscenes = { a = {}, b = {} }', {"x.toml": "scenes.x = {}"}
        assert merged(game, files=files).merged.first_scene == "a"
        assert merged(game, "scenes.a = false", files=files).merged.first_scene == "b"
        assert merged(game, "scenes = { a = false, b = false }", files=files).merged.first_scene == "x"
        assert merged("").merged.first_scene is None


class TestIncludes:
    def test_they_come_first_and_are_relative_to_their_file(self, merged):
        files = {"sub/a.toml": 'include = ["b.toml"]\nt = { a = 1, m = 1 }', "sub/b.toml": "t = { a = 0, b = 0 }"}
        result = merged("include = ['sub\\a.toml']\nt.m = 2", files=files)
        assert result.merged.root.plain() == {"t": {"a": 1, "b": 0, "m": 2}}
        assert [path.name for path in result.merged.files] == ["game.toml", "a.toml", "b.toml"]

    def test_a_bundled_file_is_the_fallback(self, merged, tmp_path, monkeypatch):
        monkeypatch.setattr(
            "tomlplay.loading.files.sandbox.BUNDLED", write_files(tmp_path / "b", {"data/x.toml": "x = 1"})
        )
        assert merged('include = ["x.toml"]')["x"] == 1
        assert merged('include = ["x.toml"]', files={"x.toml": "x = 2"})["x"] == 2

    def test_a_shared_file_merges_once(self, merged):
        files = {"a.toml": 'include = "c.toml"\nx = 1', "b.toml": 'include = "c.toml"', "c.toml": "x = 0"}
        assert merged('include = ["a.toml", "b.toml"]', 'include = "c.toml"', files=files)["x"] == 1

    def test_diamonds_do_not_multiply(self, merged):
        files = {f"{s}{n}.toml": f'include = ["a{n + 1}.toml", "b{n + 1}.toml"]' for n in range(30) for s in "ab"}
        result = merged('include = "a0.toml"', files=files | {"a30.toml": "x = 1", "b30.toml": ""})
        assert result["x"] == 1 and len(result.merged.files) == 62

    def test_a_cycle_names_its_files(self, merged):
        said = merged('include = "a.toml"', files={"a.toml": 'include = "game.toml"'}).said
        assert "a.toml:1:11" in said and "cycle" in said and "game.toml ->" in said

    def test_depth_and_total_size_are_limited(self, merged):
        files = {f"{n}.toml": f'include = "{n + 1}.toml"' for n in range(1, 33)} | {"33.toml": "x = 1"}
        assert merged('include = "2.toml"', files=files)["x"] == 1
        assert "limit of 32" in merged('include = "1.toml"', files=files).said
        assert "in all" in merged("#" * 60, "#" * 60, total_bytes=100).said

    def test_a_missing_one_leaves_an_incomplete_tree_and_one_fault(self, merged):
        result = merged('include = "prts.toml"\nprefabs.a.extends = "b"', files={"parts.toml": "prefabs.b = {}"})
        assert not result.merged.complete
        assert [fault.hint for fault in result.report.faults] == ["did you mean 'parts.toml'?"]

    def test_syntax_errors_in_several_files_come_together(self, merged):
        result = merged('include = ["a.toml", "b.toml"]', "m =", files={"a.toml": "a =", "b.toml": "b ="})
        assert result.merged is None and len(result.report.faults) == 3

    def test_a_mod_cannot_include_another_mods_file(self, tmp_path):
        files = {"g/game.toml": "", "a/mod.toml": "", "b/mod.toml": 'include = "../a/mod.toml"'}
        write_files(tmp_path, files)
        assert "outside" in load(tmp_path / "g", [tmp_path / "a", tmp_path / "b"]).said


class TestExtends:
    def test_parents_merge_left_to_right_and_only_own_extends_stay(self, merged):
        result = merged(FAMILY)
        assert result["prefabs.griffin.vars"] == {"hp": 7, "bite": 0.1}
        assert result["prefabs.griffin.extends"] == ["bird", "wolf"]
        assert result["prefabs.wolf.extends"] == ["beast"]
        assert list(result["scenes.level.rules"]) == ["count", "own"]
        assert result.node("prefabs.statue.velocity").earlier is result.node("prefabs.beast.velocity")

    def test_a_mod_can_remove_it(self, merged):
        assert merged(FAMILY, "prefabs.wolf.extends = false")["prefabs.wolf"] == {"extends": [], "vars": {"hp": 7}}

    @pytest.mark.parametrize(
        ("mod", "words"),
        [
            ('prefabs.cub.extends = "wolff"', "did you mean 'wolf'?"),
            ("prefabs.bird = false", "it is removed at"),
            ("prefabs.cub.extends = [3]", "name in quotes"),
            ("prefabs.beast.extends = false", "no 'extends' to remove"),
            ('prefabs.beast.extends = "beast"', "beast -> beast"),
        ],
    )
    def test_faults(self, merged, mod, words):
        assert words in merged(FAMILY, mod).said

    def test_a_cycle_is_named_once_and_cut(self, merged):
        result = merged('prefabs = { a.extends = "b", b.extends = "c", c.extends = "a" }')
        assert [fault.message for fault in result.report.faults] == ["'extends' forms a cycle: c -> a -> b -> c"]
        assert result.node("prefabs.c.extends").value == []

    @pytest.mark.parametrize(("length", "fails"), [(32, False), (33, True), (5000, True)])
    def test_depth_is_limited(self, merged, length, fails):
        chain = "".join(f'prefabs.p{n}.extends = "p{n + 1}"\n' for n in range(length))
        assert ("limit of 32" in merged(f"{chain}prefabs.p{length} = {{}}").said) == fails

    def test_diamonds_do_not_multiply(self, merged):
        rows = [f'{s}{n} = {{ extends = ["a{n + 1}", "b{n + 1}"], x = {n} }}' for n in range(31) for s in "ab"]
        result = merged("\n".join(["[prefabs]", *rows, "a31.x = 1", "b31.y = 1"]), "mod.multiply.prefabs.b31.y = 2")
        assert result["prefabs.a0.y"] == 2 and len(result.node("prefabs.a0.x").history()) < 100

    def test_what_is_inherited_counts_towards_the_size_limit(self, merged):
        heirs = "".join(f'prefabs.p{n}.extends = "big"\n' for n in range(200))
        result = merged(f"prefabs.big.x = {list(range(500))}\n{heirs}", total_bytes=100_000)
        assert result.merged is None and "limit" in result.said


class TestEdits:
    def test_multiply_reaches_each_heir_once_and_no_one_else(self, merged):
        result = merged(FAMILY, "mod.multiply.prefabs = { beast.vars.hp = 2, wolf.vars.hp = 3 }")
        assert [result[f"prefabs.{name}.vars.hp"] for name in ("beast", "bird", "wolf", "griffin")] == [
            200,
            200,
            42,
            42,
        ]

    def test_vectors_expressions_and_formulas(self, merged):
        result = merged(FAMILY, "[mod.multiply]\nprefabs.beast.velocity = [2, 3]\nformulas.twice = 5")
        x, y = result.node("prefabs.wolf.velocity").value
        assert (x.value, x.factor, y.value, x.locate(1).line) == ("{pace}", 2, 12, 5)
        assert result["prefabs.statue.velocity"] is False
        assert result.node("formulas.twice").factor == 5

    def test_a_pair_scales_a_whole_expression_or_a_square_size(self, merged):
        mod = "mod.multiply.prefabs.beast = { position = [2, 3], collider.size = [2, 1] }"
        result = merged(FAMILY, 'prefabs.beast.position = "{pointer}"', mod)
        assert result.node("prefabs.bird.position").factor == (2, 3)
        assert result["prefabs.bird.collider.size"] == [20, 10]

    def test_round_numbers_stay_round(self, merged):
        assert repr(merged(FAMILY, "mod.multiply.prefabs.beast.vars.hp = 1.1")["prefabs.beast.vars.hp"]) == "110"

    def test_the_order_of_mods_does_not_change_a_bit(self, merged):
        mods = [
            f"mod.multiply.prefabs.beast = {{ vars.bite = {f}, velocity = {f} }}" for f in (1 / 3, 0.7, 9 / 7, 1e-3)
        ]
        results = [merged(FAMILY, *order) for order in permutations(mods)]
        seen = {(r["prefabs.wolf.vars.bite"], r.node("prefabs.wolf.velocity").value[0].factor) for r in results}
        assert len(seen) == 1

    def test_append(self, merged):
        first = '[mod.append]\ninput.jump = "w"\nscenes.base.rules.count = { do = ["a = 1"], when = "open" }'
        result = merged(FAMILY, first, 'mod.append.scenes.level.rules.count.do = "b = 1"')
        assert result["input.jump"] == ["space", "w"]
        assert result["scenes.base.rules.count"] == {"on": "tick", "do": ["pace += 1", "a = 1"], "when": ["open"]}
        assert result["scenes.level.rules.count.do"] == ["pace += 1", "a = 1", "b = 1"]
        assert result.node("scenes.level.rules.count.do").value[0].locate(0).line == 10

    @pytest.mark.parametrize(
        ("edit", "words"),
        [
            ("multiply.prefabs.baest.velocity = 2", "did you mean 'beast'?"),
            ("multiply.prefabs.statue.velocity = 2", "no 'prefabs.statue.velocity' to multiply"),
            ("multiply.prefabs.beast.velocity.x = 2", "[2, 1]"),
            ("multiply.prefabs.beast.vars = 2", "is a table"),
            ("multiply.vars.hero = 2", "not a number"),
            ("multiply.vars.open = 2", "not a number"),
            ("multiply.vars.pace = [1, 2]", "not a vector"),
            ("multiply.vars.pace = 1e308", "too large"),
            ('multiply.vars.pace = "2"', "without quotes"),
            ('multiply."vars.pace" = 2', "that is one name"),
            ("multiply.vars.pace = nan", "takes a number"),
            ("multiply.vars = false", "takes a number"),
            ("multiply = 2", "must be a table"),
            ('append.scenes.base.rules.cont.do = ["x"]', "did you mean 'count'?"),
            ('append.scenes.base.rules.count = ["x"]', "'do' or 'when'"),
            ('append.vars.hero = "x"', "not a list"),
            ('append.prefabs.wolf.extends = "bird"', "acts after 'extends'"),
        ],
    )
    def test_faults_point_at_the_mod(self, merged, edit, words):
        said = merged(FAMILY, f"[mod]\n{edit}").said
        assert "m1.toml:2:" in said and words in said


class TestHeader:
    def test_it_is_read_and_leaves_the_tree(self, merged):
        result = merged("x = 1", "", '[mod]\ntitle = "Two"\ndescription = "More."\ngame = "Demo"\nneeds = "m1"')
        assert [(mod.name, mod.title, mod.needs) for mod in result.merged.mods] == [
            ("m1", "m1", ()),
            ("m2", "Two", ("m1",)),
        ]
        assert result.merged.root.plain() == {"x": 1} and not result.said

    @pytest.mark.parametrize(
        ("header", "words"),
        [
            ('mod.game = "other"', "for the game 'other', not for 'demo'"),
            ('mod.needs = ["m2"]', "to come before it"),
            ('mod.needs = ["m3"]', "needs the mod 'm3'"),
            ('mod.titel = "x"', "did you mean 'title'?"),
            ("mod.title = 3", "must be text"),
            ("mod = 3", "must be a table"),
        ],
    )
    def test_faults(self, merged, header, words):
        assert words in merged("", header, "").said

    def test_a_mod_given_as_the_game(self, merged):
        assert "--mod" in merged('mod.title = "x"\nvars.a = 1').said

    def test_two_mods_that_disagree_get_a_warning(self, merged):
        result = merged(FAMILY, "vars.pace = 1", "vars.pace = 2")
        assert result["vars.pace"] == 2
        assert "m2.toml:1:6: warning: the mods 'm1' and 'm2' both set 'vars.pace'" in result.said
        assert not merged(FAMILY, "vars.pace = 1", "vars.pace = 1").said
        assert not merged(FAMILY, "vars.pace = 1", 'mod.needs = "m1"\nvars.pace = 2').said


class TestSet:
    @pytest.mark.parametrize(
        ("line", "value"),
        [
            ("vars.pace=40", 40),
            ("vars.pace = {2 * 3}", "{2 * 3}"),
            ("vars.open=false", False),
            ('vars.hero="Bo"', "Bo"),
            ("vars.hero=Bo Peep", "Bo Peep"),
            ("vars.hero=007", "007"),
            ("vars.hero=42", "42"),
            ("vars.hero=", ""),
            ("game.title=#1 = best", "#1 = best"),
            ("prefabs.bird.vars.hp=5", 5),
        ],
    )
    def test_values(self, merged, line, value):
        assert repr(merged(FAMILY, "vars.pace = 1", sets=[line])[line.partition("=")[0].strip()]) == repr(value)

    def test_it_reaches_heirs_and_comes_before_multiply(self, merged):
        result = merged(FAMILY, "mod.multiply.prefabs.bird.vars.hp = 2", sets=["prefabs.beast.vars.hp=4"])
        assert result["prefabs.bird.vars.hp"] == 8

    @pytest.mark.parametrize(
        ("line", "words"),
        [
            ("vars.paec=1", "did you mean 'pace'?"),
            ("vars.hp=1", "prefabs.beast.vars.hp"),
            ("prefabs.bird.vars.hpp=1", "did you mean 'hp'?"),
            ("pace=1", "write vars.pace=1"),
            ("vars.pace=1,5", "decimal point"),
            ("vars.pace=fast", "needs quotes"),
            ("vars.pace", "a key, = and a value"),
            ('include="x.toml"', "--mod"),
        ],
    )
    def test_faults(self, merged, line, words):
        said = merged(FAMILY, sets=[line]).said
        assert said.startswith("--set:1:") and words in said
