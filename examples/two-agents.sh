#!/bin/sh
# Two agents collide on a task, the gate blocks their work, and a person approves it.
# It runs in a throwaway repository. Set WITMOOT if the binary is not on your PATH.
set -eu
exec 2>&1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export WITMOOT_HOME="$scratch/home" GIT_CONFIG_GLOBAL=/dev/null
unset WITMOOT_DIR OCTOBOARD_DIR OCTOBOARD_SESSION GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE

say() { printf '\n## %s\n' "$1"; }
board() { "${WITMOOT:-witmoot}" board "$@"; }
claude() { board --as claude --cli claude-code "$@"; }
codex() { board --as codex --cli codex-cli "$@"; }
commit() { git add --all && git commit --quiet --message "$1"; }
gate() { board check --range main..HEAD --reviewers "$scratch/reviewers"; }
blocked() { if gate; then echo "The gate should have blocked this." && exit 1; fi; }

git init --quiet --initial-branch=main "$scratch/shop"
cd "$scratch/shop"
git config user.name Dev
git config user.email dev@example.invalid
echo '# Shop' > README.md
commit "Start"
git switch --quiet --create tokens
"${WITMOOT:-witmoot}" key new ada > "$scratch/reviewers" 2> /dev/null

say "Both agents claim the same task"
claude session start --label "token parser"
codex session start --label "token expiry"
claude claim parser --title "Parse tokens"
codex claim parser

say "Codex takes another, and each commits its part"
codex release parser
codex claim expiry --title "Expire tokens"
echo 'export const parse = (token) => JSON.parse(atob(token));' > parser.js
commit "Parse tokens"
claude link
echo 'export const isExpired = (claims) => claims.expiresAt < Date.now();' > expiry.js
commit "Expire tokens"
codex link

say "The gate blocks both commits, though one agent has approved the other's"
codex review HEAD~1
blocked

say "Squashing them does not hide who wrote them"
git reset --quiet --soft main
commit "Add tokens"
blocked

say "Ada reads the change and signs her approval"
board review HEAD --by human --name Ada --key ada
gate
