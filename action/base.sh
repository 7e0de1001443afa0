# shellcheck shell=bash
# Finds and fetches the commit where a pull request or merge group starts.

# A committed folder can pose as a bare repository, whose settings could name a program to run.
git() {
  command git -c safe.bareRepository=explicit "$@"
}

# A deploy gets no base, which would excuse differences from the live file.
# Some deploy when a pull request closes.
is_proposed_change() {
  case $GITHUB_EVENT_NAME in
    pull_request | pull_request_target) [[ $EVENT_STATE != closed ]] ;;
    merge_group) true ;;
    *) false ;;
  esac
}

# Lends the token to git through the environment, so that it stays off the disk. It lasts for the step,
# since a sparse checkout fetches the old file only when robotslint reads it.
lend_token() {
  export GIT_TERMINAL_PROMPT=0
  # The server refuses a second Authorization header.
  if [[ -z $INPUT_TOKEN ]] || git config --get-urlmatch http.extraheader "$GITHUB_SERVER_URL/" >/dev/null; then
    return
  fi
  local slot=${GIT_CONFIG_COUNT:-0} login
  login=$(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 | tr -d '\r\n')
  # Git Bash would take these values for paths, and rewrite them.
  export MSYS2_ENV_CONV_EXCL='GIT_CONFIG_KEY_;GIT_CONFIG_VALUE_'
  export GIT_CONFIG_COUNT=$((slot + 1)) \
    "GIT_CONFIG_KEY_$slot=http.$GITHUB_SERVER_URL/.extraheader" \
    "GIT_CONFIG_VALUE_$slot=Authorization: Basic $login"
}

is_shallow() {
  [[ $(git rev-parse --is-shallow-repository) == true ]]
}

has_commit() {
  git cat-file -e "$1^{commit}" 2>/dev/null
}

# Fetches a commit, with a depth option that only a shallow clone gets: it would cut a full one short.
fetch_commit() {
  local options=(--quiet --no-tags --no-recurse-submodules)
  if is_shallow; then options+=("$2"); fi
  git fetch "${options[@]}" origin "$1" ||
    give_up "cannot fetch the base commit $1; give the job 'contents: read', or check out with 'fetch-depth: 0'"
}

# Sets `base`.
find_base() {
  local commit parents
  commit=$(git cat-file commit HEAD) ||
    give_up "git reads no checkout here; run actions/checkout and point 'working-directory' at it, or set 'base: none'"
  # A shallow clone hides parents from rev-parse, but the commit still lists them.
  parents=$(sed -n '/^$/,$d; s/^parent //p' <<<"$commit")
  lend_token
  if [[ $GITHUB_EVENT_NAME == merge_group ]]; then
    base=$EVENT_BASE
  elif [[ ${parents#*$'\n'} == "$EVENT_HEAD" && $parents != "$EVENT_HEAD" ]]; then
    # The test merge. The event's base may be older than its first parent, and would bring in others' changes.
    base=${parents%$'\n'*}
  else
    # The branch itself, which lacks whatever the base has gained since they parted.
    if is_shallow || ! has_commit "$EVENT_BASE"; then fetch_commit "$EVENT_BASE" --unshallow; fi
    git merge-base --is-ancestor "$EVENT_HEAD" HEAD 2>/dev/null ||
      give_up "the checkout does not hold this pull request; check it out, or set 'base: none'"
    base=$(git merge-base "$EVENT_BASE" HEAD) || give_up "the pull request shares no history with its base"
  fi
  has_commit "$base" || fetch_commit "$base" --depth=1
}
