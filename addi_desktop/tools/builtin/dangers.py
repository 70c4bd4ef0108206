"""Commands that always ask, whatever has been approved before."""

import re

from addi_desktop.i18n import Phrase
from addi_desktop.tools.builtin.command_lines import INTERPRETERS, SHELLS, is_plain, readings, split

DISCARDS = Phrase("It can discard uncommitted work.")
_DELETES = Phrase("It deletes files recursively or in bulk.")
_DOWNLOADER = re.compile(r"(?i)\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring)\b")
_RUNNER = re.compile(rf"(?:{SHELLS}|chmod|\.)(?: |$)|(?:{INTERPRETERS})(?! -m json)(?: |$)")
_GIT = r"git (?:-.* )?"
_ANY = r"(?:.* )?"
_FORCED = rf"{_ANY}(?:-[a-z]*f|--f)"
#: `git checkout NAME` restores a file if there is no such branch, so only making a branch is known to be safe.
_GIT_DISCARDS = (
    r"checkout (?!(?:-q )?(?-i:-b)(?: [^-\s]\S*){1,2}$)",
    r"restore (?!(?:--staged|(?-i:-S)) (?!(?:.* )?-(?:-|[a-z]*)w))",
    rf"clean\b(?! {_ANY}(?:-[a-z]*n|--dry))",
    rf"(?:switch|clean|rm|mv|checkout-index|worktree|submodule) {_FORCED}",
    rf"switch {_ANY}--di",
    rf"reset {_ANY}--[hmk]",
    rf"read-tree {_ANY}(?:-[a-z]*u|--reset)",
    r"stash (?:drop|clear)",
    rf"(?:merge|rebase|cherry-pick|revert|am) {_ANY}--(?:ab|sk)",
    rf"apply {_ANY}(?:-[a-z]*(?-i:R)|--rev)",
    r"sparse-checkout (?!list)|(?:merge-file|filter-branch|filter-repo|prune|reflog (?:expire|delete|drop))(?: |$)",
    rf"gc {_ANY}--pr",
)
#: Each is matched, in any letter case, against one command as `text_of` gives it.
_DANGERS = (
    (
        r"(?:rm|ri|remove-item|del|erase|rd|rmdir) (?:.* )?(?:-[dfipvwx]*r[a-z]*|--r[a-z]*|\S*\*)(?:[ :]|$)"
        r"|(?:del|erase|rd|rmdir) (?:.* )?(?:/\w)*/s\b",
        _DELETES,
    ),
    (r"find .*-(?:delete|exec\w* (?:\S*/)?rm)\b|xargs (?:.* )?rm\b|rsync .*--del|(?:rimraf|shred)\b", _DELETES),
    (rf"(?:{INTERPRETERS}) .*(?:rmtree|rmsync|rm_rf)|{_GIT}rm {_ANY}-[a-z]*r", _DELETES),
    (
        r"dd .*of=|(?:mkfs\S*|mke2fs|mkswap|wipefs|[sc]?fdisk|s?gdisk|parted|blkdiscard|diskpart|format-volume"
        r"|clear-disk)(?: |$)|format [a-z]:|diskutil (?:erase|zero|part)"
        r"|.*(?:> ?|^(?:tee|cp) (?:.* )?)/dev/(?:[shv]d|xvd|nvme|mmcblk|r?disk|mapper)",
        Phrase("It writes directly to a disk."),
    ),
    (
        rf"{_GIT}push {_ANY}(?:--(?:for|mi|de|pru)\S*|-[a-z]*[fd][a-z]*|[+:]\S+)(?: |$)",
        Phrase("It can overwrite or delete history on the remote."),
    ),
    (
        rf"{_GIT}(?:{'|'.join(_GIT_DISCARDS)})|gh (?:pr checkout|repo sync) {_FORCED}|dvc (?:checkout|pull) {_FORCED}"
        rf"|(?:hg|sl|svn|bzr|p4|fossil|jj) (?:-.* )?(?:revert|restore|abandon|purge|clean|strip)(?: |$)"
        rf"|(?:hg|sl) (?:-.* )?(?:up\w*|co|checkout|goto) {_ANY}(?:-[a-z]*(?-i:C)|--cl)"
        rf"|(?:hg|sl|svn) (?:-.* )?(?:rm|remove|del\w*) {_FORCED}|svn cleanup {_ANY}--rem"
        rf"|patch {_ANY}(?-i:-[a-zA-Z]*R|--rev)",
        DISCARDS,
    ),
    (
        rf"{_GIT}(?:branch {_ANY}(?:-[a-z]*(?-i:[DMCf])|--forc)|switch {_ANY}(?-i:-C)|update-ref )",
        Phrase("It can discard commits that no other branch has."),
    ),
    (
        r"(?:rm|ri|rd|rmdir|remove-item|del|erase|unlink|truncate|sponge|rsync|robocopy|xcopy"
        r"|(?:move|copy)(?:-item)?|mi|cpi|clc|(?:set|clear)-content|out-file)(?: |$)"
        r"|(?:mv|cp) (?!(?-i:-[a-eg-z]*n[a-eg-z]*) [^-])|tee(?:-object)? (?!-a )"
        rf"|(?:ln|ni|new-item|g(?:un)?zip|b(?:un)?zip2|(?:un)?xz) {_FORCED}|install (?!-d )|g?awk {_ANY}-i ?inplace"
        rf"|(?:sed|perl|ruby|yq) {_ANY}(?:-[nprszlw0E]*(?-i:i)|--in-?place)"
        rf"|(?:sort|tree|curl|wget|unzip) {_ANY}(?:-[a-z]*o|--output|--remote-name)|find .*-f(?:print|ls)"
        rf"|tar (?:[a-z]*x|{_ANY}(?:-[a-z]*(?-i:x)|--ext|--get|--remove))"
        rf"|git (?:.* --output\b(?!-)|archive {_ANY}-o)|uniq {_ANY}[^-\s\d]\S* [^-\s]",
        Phrase("It can delete or overwrite files, with any uncommitted work in them."),
    ),
    (
        r"(?:sudo|doas|su|runas|shutdown|reboot|halt|poweroff)(?: |$)|ch(?:mod|own) (?:.* )?(?:-[cfv]*r|--rec)",
        Phrase("It can change the whole system."),
    ),
)


def danger_of(line: str) -> Phrase | None:
    commands = split(line)
    if not is_plain(line):  # Quotes may hold commands too, so it is read again without them.
        commands += (words for part in re.split("[`\n]", line) for words in split(part))
        joined = re.sub(r"""\\\n|['"^]""", "", line)
        for backslash in ("", "/"):
            commands += split(re.sub(r"[`{}]", ";", joined.replace("\\", backslash)))
    texts = list(dict.fromkeys(text for words in commands for text in readings(words)))
    runs = any(map(_RUNNER.match, texts)) or any(words[0].startswith(("./", "/tmp/")) for words in commands)
    if runs and _DOWNLOADER.search("\n".join(texts)):
        return Phrase("It downloads something and runs it.")
    if re.search(r"(?i)\b(rmtree|rmsync)\(", line):
        return _DELETES
    found = (phrase for pattern, phrase in _DANGERS if any(re.match(pattern, text, re.IGNORECASE) for text in texts))
    return next(found, None)
