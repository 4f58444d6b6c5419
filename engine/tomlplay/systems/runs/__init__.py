"""A run is one go at a game, from Play to its end. It gets one row of a score table, and can be left and continued."""

from tomlplay import App, Phase, hooks
from tomlplay.systems.runs import progress, slots
from tomlplay.systems.runs.settings import RunSettings, SceneInRun, check_run


def plugin(app: App) -> None:
    app.add_settings("run", RunSettings, scope="game")
    app.add_settings("run", SceneInRun)
    app.add_resource(progress.Progress, name="run_progress", scope="game", cosmetic=True)
    app.add_system(Phase.ENTER, progress.begin_run, needs=RunSettings)
    app.add_system(Phase.STARTED, progress.autosave_on_entry, needs=RunSettings)
    app.add_system(Phase.INPUT, progress.count_time, name="count_run_time", needs=RunSettings)
    app.add_system(Phase.COMMIT, progress.follow_run, needs=RunSettings)
    app.add_system(Phase.RESTORE, progress.adopt_run, needs=RunSettings)
    app.add_check(check_run)
    app.add_hook(hooks.unsaved_scenes, progress.unsaved_scenes)
    app.add_hook(hooks.can_quick_save, progress.can_quick_save)
    app.add_hook(hooks.after_quick_save, progress.after_quick_save)
    app.add_hook(hooks.before_load, progress.before_load)
    app.add_hook(hooks.before_suspend, progress.before_suspend)
    for action in (progress.start_run, progress.end_run, progress.leave_run, slots.continue_run):
        app.add_action(action.__name__, action)
    of_slots = (slots.can_continue, slots.save_date, slots.save_note)
    for function in (progress.in_run, progress.run_time, progress.run_saved, *of_slots):
        app.add_function(function.__name__, function)
