#compdef gpuscope
# Completion for zsh. gpuscope itself says what may stand at the cursor.
local -a typed=("${(@)words[2,CURRENT]}") answer offers
if compset -P 1 '--*='; then typed[-1]=("${typed[-1]%%=*}" "$PREFIX"); fi
answer=("${(@f)$(print -rl -- "${(@)typed}" | ${~words[1]} help --complete 2>/dev/null)}")
case $answer[1] in
files) _files ;;
folders) _files -/ ;;
program*)
    shift ${answer[1]#program } words
    ((CURRENT -= ${answer[1]#program }))
    _normal
    ;;
words)
    offers=("${(@)${(@)answer[2,-1]%$'\t'}/$'\t'/:}")
    _describe gpuscope offers
    ;;
esac
