# Bash completion for riffle. It asks the command for its flags, CPUs and features.
# shellcheck shell=bash
_riffle() {
    local line=${COMP_LINE:0:COMP_POINT} words word choices subcommand=() target=() typed
    read -ra words <<<"$line"
    typed=${line##* }
    if [[ $line == *" exec "* && ${words[1]} == exec ]]; then
        [[ $COMP_CWORD == 2 ]] && mapfile -t COMPREPLY < <(compgen -c -- "$typed")
        return 0
    fi
    [[ ${words[1]} =~ ^(cc|c\+\+)$ && $COMP_CWORD != 1 ]] && return 0
    [[ ${words[1]} =~ ^(run|shuffle|intrinsics)$ && $line == *"${words[1]} "* ]] && subcommand=("${words[1]}")
    for word in "${words[@]}"; do
        [[ $word =~ ^--?m(triple|arch)=. ]] && target+=("$word")
    done

    case $typed in
    -*mtriple=*) choices="native x86_64-linux-gnu aarch64-linux-gnu armv7-linux-gnueabihf powerpc64le-linux-gnu
        powerpc64-linux-gnu" ;;
    -*march=*) choices="x86-64 aarch64 arm ppc64le ppc64" ;;
    -*mcpu=*) choices="native $("$1" "${target[@]}" -mcpu=help 2>/dev/null)" ;;
    -*mattr=*) choices=$("$1" "${target[@]}" -mattr=help 2>/dev/null | sed 's/.*/+& -&/') ;;
    -*filetype=*) choices="asm obj null" ;;
    -*relocation-model=*) choices="pic static" ;;
    -*frame-pointer=*) choices="all non-leaf reserved none" ;;
    -*fp-contract=*) choices="fast on off" ;;
    -*float-abi=*) choices="default hard" ;;
    -*code-model=*) choices="small" ;;
    -*print-after=*) choices="read promote simplify share resimplify regroup legalize select improve allocate layout
        finish" ;;
    -*foreign-integers=*) choices="unknown signed unsigned" ;;
    -*foreign-signatures=*) choices="checked as-written" ;;
    -*emit=*) choices="diagram c ir" ;;
    -*=*) choices= ;;
    -*)
        choices=$("$1" "${subcommand[@]}" -help | grep '^  -' | cut -c-32 | grep -oE ' --?[A-Za-z][-a-z0-9]*=?')
        [[ $typed == --* ]] && choices=${choices// --/ -} && choices=${choices// -/ --}
        ;;
    *) [[ $COMP_CWORD == 1 ]] && choices="run exec cc c++ shuffle intrinsics $(compgen -f -X '!*.[lb][lc]' -- "$typed")" ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "${typed#*=}")
    if [[ ${COMPREPLY[0]} == *= ]]; then compopt -o nospace 2>/dev/null; fi
    return 0
}
complete -o default -F _riffle riffle
