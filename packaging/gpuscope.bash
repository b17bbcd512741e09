# shellcheck shell=bash
# Completion for bash. gpuscope itself says what may stand at the cursor.
_gpuscope() {
    local current=${COMP_WORDS[COMP_CWORD]} kind start word
    [ "$current" != = ] || current=
    COMPREPLY=()
    {
        read -r kind start
        while IFS=$'\t' read -r word _; do
            [[ $word != "$current"* ]] || COMPREPLY+=("$word")
        done
    } < <(printf '%s\n' "${COMP_WORDS[@]:1:COMP_CWORD}" | "${1/#\~/$HOME}" help --complete 2>/dev/null)
    case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    program) if declare -F _command_offset >/dev/null; then _command_offset "$start"; else compopt -o default; fi ;;
    esac
}
complete -F _gpuscope gpuscope
