"""What is known of common programs: which have subcommands, and which of those only read."""

from typing import NamedTuple


class Subcommands(NamedTuple):
    """`reads` is a pattern for the first arguments of a call that changes nothing.

    `groups` is one for the subcommands whose next word matters as much, as in `git stash list` or `npm run test`.
    `known` is one for all of them, where any other is an alias that could stand for anything.
    """

    reads: str
    groups: str = ""
    known: str = ".*"


_LISTING = (
    r"(?: (?:-[alrvn]+|--(?:all|remotes|list|verbose|show-current|(?:sort|format)=\S+)"
    r"|--(?:contains|(?:no-)?merged|points-at)(?: [^-\s]\S*)?))*$"
)
_GIT = Subcommands(
    r"status|log|diff|show|blame|grep|shortlog|describe|rev-parse|rev-list|ls-files|ls-tree|cat-file|show-ref"
    r"|show-branch|for-each-ref|merge-base|name-rev|diff-(?:tree|index|files)|range-diff|check-(?:ignore|attr)|cherry"
    r"|count-objects|version|(?:stash|worktree|notes) (?:list|show)|submodule status|reflog(?: show| -\S+|$)"
    rf"|remote (?:show|get-url)|(?:branch|tag|remote){_LISTING}|(?:branch|tag) (?:-l|--list)(?: [^-\s]\S*)+$",
    "stash|remote|worktree|submodule|notes|reflog|bisect|lfs|sparse-checkout|bundle|maintenance",
    "add|am|apply|archive|branch|checkout|cherry-pick|clean|clone|commit|fetch|format-patch|fsck|gc|help|init|ls-remote"
    "|config|merge|mv|pull|push|rebase|reset|restore|revert|rm|switch|tag",
)
_NODE = Subcommands(
    r"ls|list|view|info|outdated|why|explain|search|root|prefix|audit$|(?:config|pkg) (?:get|list)",
    "run|run-script|config|cache|audit|pkg|store|workspaces?|global|pm|owner|access|token|dist-tag|task",
)
_PYTHON = Subcommands(
    r"(?:pip |env |tool |python )?(?:list|show|freeze|check|info|search|tree)",
    "pip|env|tool|python|cache|config|self|source",
)
_CONTAINERS = Subcommands(
    r"(?:(?:compose|container|image|volume|network|system) )?(?:ps|ls|images|logs|inspect|top|version|info|df)",
    "compose|container|image|volume|network|system|builder|buildx|context|stack|service|swarm|secret|pod|machine",
)
_PACKAGES = Subcommands("list|search|show|info|outdated", "services|bundle")
_HISTORY = Subcommands("status|st|log|diff|cat|show|info|list|blame|annotate", "git|op|bookmark|workspace")
_BY_NAMES = {
    "git": _GIT,
    "hg sl svn jj bzr fossil p4": _HISTORY,
    "gh glab": Subcommands(r"status|\w+ (?:list|view|status|diff|checks)", ".*"),
    "npm pnpm yarn bun deno": _NODE,
    "pip pip3 pipx uv poetry pdm pipenv conda mamba micromamba pixi": _PYTHON,
    "docker podman docker-compose": _CONTAINERS,
    "apt apt-get dnf yum brew winget choco scoop snap flatpak gem bundle composer": _PACKAGES,
    "cargo": Subcommands("tree|metadata|search|version"),
    "go": Subcommands("list|doc|version|env$|mod (?:graph|why)", "mod|work|tool|run"),
    "dotnet": Subcommands("list|--info", "tool|ef|nuget|workload|new"),
    "kubectl oc": Subcommands("get|describe|logs|top|explain|version", "config|rollout|auth"),
    "helm": Subcommands("list|ls|status|show|history|search|version", "repo|plugin|dependency"),
    "terraform tofu": Subcommands("show|validate|version|(?:state|workspace) (?:list|show)", "state|workspace"),
    "systemctl": Subcommands(r"status|show|cat|is-\w+|list-[\w-]+"),
    "ruff": Subcommands(r"rule|version|check(?!.* --(?:fix|add|unsafe|out)|.* -o)|format (?:.* )?--(?:check|diff)"),
}
WITH_SUBCOMMANDS = {name: known for names, known in _BY_NAMES.items() for name in names.split()}
#: Of a program that is not listed here, any word may be a subcommand, and only these are taken to read.
UNLISTED = Subcommands("status|list|ls|show|info|version|help")
#: Every argument may name one more task.
TASK_RUNNERS = r"g?make|just|task|rake|ninja|gradlew?|mvnw?|sbt|tox|nox|invoke"
#: The arguments are a program or an address, or say what to write over.
OPEN_ENDED = (
    r"(?:[gmn]?awk|sed|curl|wget|iwr|irm|invoke-(?:webrequest|restmethod)|https?|scp"
    r"|s?ftp|nc|ncat|socat|telnet|psql|mysql|sqlite3|redis-cli|mongosh|tar|zip|7z|install|patch|p?kill|killall)(?: |$)"
)
#: The one use of sed that is common and only reads.
PRINTS_LINES = r"sed -n [\d,]+p(?: [^-\s]\S*)*"
#: The arguments are only what it works on.
WITHOUT_SUBCOMMANDS = (
    r"ls|dir|tree|cd|pwd|echo|printf|cat|type|head|tail|wc|[ef]?grep|rg|fd|find|findstr|sort|uniq|cut|tr|nl|diff|cmp"
    r"|stat|file|du|df|which|where|whoami|date|uname|ps|sleep|seq|true|false|test|basename|dirname|realpath|touch|mkdir"
    r"|rmdir|chmod|jq|\w+sum|pytest|unittest|mypy|pyright|pylint|flake8|black|isort|tsc|eslint|prettier|jest|vitest"
    r"|mocha|gofmt|rustfmt|rustc|gcc|g\+\+|cc|clang|javac|shellcheck|get-\w+|select-\w+|test-path|write-(?:host|output)"
)
