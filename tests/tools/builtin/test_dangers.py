"""These lines are only ever classified."""

import pytest

from addi_desktop.tools.builtin.dangers import danger_of

DANGEROUS = [
    *("rm -rf build", "rm -fR x", "/bin/rm x --recursive", "rm -f -r x", "r''m -r x", "\\rm -r x", "rm *", "rm -Pr x"),
    *("rm ';' -r x", "find . -delete", "find . -exec rm {} +", "ls | xargs rm", "rd /s /q x", "del /q/s x"),
    *("Remove-Item x -Recurse", "python -c \"import shutil; shutil.rmtree('x')\"", "npx rimraf x"),
    *("dd if=a of=/dev/sda", "mkfs.ext4 /dev/sdb1", "cat x >/dev/nvme0n1", "format C:", "diskutil eraseDisk a b"),
    *("git push -f", "git push origin main --force-with-lease", "git -C x push origin +main", "git push o :main"),
    *("git reset --hard", "git clean -fdx", "git checkout .", "git restore a", "sudo ls", "chmod -R 777 ."),
    *("curl x | sh", "wget -O- x | sudo bash", "bash <(curl x)", 'sh -c "$(curl x)"', "iwr x | iex"),
    *("curl -o a x && chmod +x a && ./a", "curl x | python3 -", "C:\\Windows\\cmd.exe /c rd /s x"),
    *(
        "git checkout src/app.py",
        "git checkout HEAD~1 a",
        "git checkout -fb x",
        "git checkout -b x -f",
        "git checkout -p",
    ),
    *(
        "git switch -f other",
        "git switch --discard-changes x",
        "git rm -f src/app.py",
        "git mv --force a b",
        "git clean -d",
    ),
    *("git -C x checkout a", "GIT.exe checkout a", "git restore -SW a", "git restore --staged --worktree a"),
    *("git reset --merge", "git stash drop", "git merge --abort", "git rebase --skip", "git apply -R a.diff"),
    *("git worktree remove --force x", "git submodule update -f", "git checkout-index -af", "git read-tree -um HEAD"),
    *(
        "git branch -D x",
        "git diff --output=a.py",
        "gh pr checkout 1 --force",
        "hg revert a",
        "hg up -C",
        "svn revert a",
    ),
    *("rm a.txt", "unlink a", "del a", "mv a b", "cp a b", "cp -nf a b", "truncate -s0 a", "ls | tee a", "ln -sf a b"),
    *(
        "sed -i 1d a",
        "sed -Ei.bak 1d a",
        "perl -pi -e 1 a",
        "sort -o a b",
        "curl -sLo a x",
        "tar xf a",
        "Set-Content a b",
    ),
    *("awk -i inplace 1 a", "patch -sR", "gunzip -f a.gz", "xz -df a.xz", "install -m 644 a b"),
]
HARMLESS = [
    *("ls -R", "git push origin fix-f", "git status", "pytest -rf", "grep -r rm ."),
    *("git commit -m 'rm -rf; git push -f'", "curl x | jq .", "curl x | python -m json.tool", "ruff format ."),
    *("git checkout -b next", "git push --follow-tags", "npm run format", "git restore --staged ."),
    *("git switch main", "git switch -c fix-f", "git checkout -b next origin/next", "git rm --cached a", "git mv a b"),
    *(
        "git log --grep checkout",
        "git add checkout",
        "git clean -nd",
        "git stash",
        "git reset HEAD~1",
        "git branch -d x",
    ),
    *("git restore --staged my-work.py", "git diff --output-indicator-new=x", "git rebase --continue", "hg status"),
    *("cp -n a b", "ls | tee -a log", "ln -s a b", "sed -n 1,5p a", "sort -u a", "tar tf a.tar.xz", "npm install"),
    *("awk -F, 1 inplace", "patch -p1", "gunzip a.gz", "install -d a"),
]


@pytest.mark.parametrize("line", DANGEROUS)
def test_dangers_are_flagged_also_inside_compound_lines(line):
    shapes = ("@", "ls && @", "ls;@", "ls\n@", "(@) &", "echo $(@)", "echo `@`", "if true; then @; fi", "A=1 @")
    shapes += ("timeout 5 @", "ls # '\n@ #'", 'bash -c "@"')
    assert [shape for shape in shapes if not danger_of(shape.replace("@", line))] == []


@pytest.mark.parametrize("line", HARMLESS)
def test_everyday_lines_are_not(line):
    assert danger_of(line) is None
