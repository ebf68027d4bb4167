# Completion for bash. Where heapwright offers nothing, bash offers files.
# shellcheck shell=bash
_heapwright() {
  mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" | cut -f 1)
}
complete -o default -F _heapwright heapwright
