"""A site whose commits the real pre-commit or prek guards, with the example's configuration."""

import yaml
from scratch import PROJECT, Repository, run, write


class GuardedSite(Repository):
    def __init__(self, folder, hooks, variables, manager="pre-commit"):
        """`hooks` is a repository that holds the project."""
        super().__init__(folder)
        self.hooks = {"repo": str(hooks.folder), "rev": hooks.git("rev-parse", "HEAD")}
        self.manager = manager
        store = f"{folder}-store"
        self.variables = variables | {"PRE_COMMIT_HOME": store, "PREK_HOME": store}

    def install(self, **hook):
        config = yaml.safe_load((PROJECT / "examples/pre-commit/.pre-commit-config.yaml").read_text())
        config["repos"][0] |= self.hooks
        config["repos"][0]["hooks"][0] |= hook
        write(self.folder, {".pre-commit-config.yaml": yaml.safe_dump(config)})
        self.git("add", ".pre-commit-config.yaml")
        self.run(self.manager, "install", exits=0)

    def run(self, *command, exits, cwd=None):
        return run(*command, cwd=cwd or self.folder, env=self.variables, exits=exits)

    def try_commit(self, files, exits):
        self.stage(files)
        return self.run("git", "commit", "--quiet", "--message=step", exits=exits)
