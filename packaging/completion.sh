# Bash completion for perfidy. The build fills in the commands, flags and names.
# shellcheck shell=bash

# Sets $words to those up to the cursor, joined again where bash split them at "=" or ":".
_perfidy_split() {
	local line=${COMP_LINE:0:COMP_POINT} rest word i
	words=()
	for ((i = 0; i <= COMP_CWORD; i++)); do
		rest=${line#"${line%%[![:space:]]*}"}
		word=${rest:0:${#COMP_WORDS[i]}}
		if ((i > 0)) && [[ $rest == "$line" ]]; then
			words[-1]+=$word
		else
			words+=("$word")
		fi
		line=${rest:${#word}}
	done
}

# _perfidy_offer NAME...: those that begin with $typed, each after $lead.
_perfidy_offer() {
	local name
	for name; do
		[[ $name != "$typed"* ]] || COMPREPLY+=("$lead$name")
	done
}

_perfidy_offer_in_list() {
	lead+=${typed%"${typed##*,}"}
	typed=${typed##*,}
	_perfidy_offer "$@"
}

# Paths are left to readline, which knows about spaces, quotes, "~" and variables.
_perfidy_offer_kernels() {
	local paths
	compopt -o default
	_perfidy_offer @OLDEST_SERIES@ @DEFAULT_SERIES@ @NEWEST_SERIES@ latest fault debug
	((${#COMPREPLY[@]} > 0)) || return 0
	# What begins a name needs no unquoting.
	mapfile -t paths < <(compgen -f -- "$typed")
	_perfidy_offer "${paths[@]}"
	compopt -o filenames
}

# _perfidy_offer_value KIND: by what --help calls the value.
_perfidy_offer_value() {
	local oracles=( @ORACLES@)
	case $1 in
	'' | N | S | I/N | DURATION | SIZE | CMDLINE) ;;
	SETTINGS) _perfidy_offer tuned kernel ;;
	ARCH) _perfidy_offer @ARCHES@ ;;
	AREA,...) _perfidy_offer_in_list "${oracles[@]}" @SOURCES@ ;;
	DIR) compopt -o dirnames ;;
	ENGINE) _perfidy_offer native blind afl ;;
	FAULT) _perfidy_offer none @FAULTS@ ;;
	FORMAT) _perfidy_offer ktap junit ;;
	KERNEL) _perfidy_offer_kernels ;;
	ORACLE,...) _perfidy_offer_in_list "${oracles[@]}" ;;
	*) compopt -o default ;;
	esac
}

_perfidy_offer_argument() {
	local flags='' operand='' most=0 owns_later_flags=0 operands=0 takes_flags=1 wanted='' word
	local -A values=(
		# @FLAG_VALUES@
	)
	case ${words[1]} in
	# @COMMAND_CASES@
	esac
	for word in "${words[@]:2:${#words[@]}-3}"; do
		if [[ $wanted ]]; then
			wanted=
		elif ((takes_flags)) && [[ $word == -?* ]]; then
			[[ $word != -- ]] || takes_flags=0
			wanted=${values[$word]-}
		else
			((++operands, takes_flags &= !owns_later_flags, 1))
		fi
	done

	word=${words[-1]}
	if [[ $wanted ]]; then
		_perfidy_offer_value "$wanted"
	elif ((takes_flags)) && [[ $word == --*=* ]]; then
		# Some people take "=" out of COMP_WORDBREAKS.
		[[ $typed != "${word%%=*}="* ]] || lead=${word%%=*}= typed=${typed#*=}
		_perfidy_offer_value "${values[${word%%=*}]-}"
	elif ((takes_flags)) && [[ $word == -* || $operands -ge $most ]]; then
		IFS=' ' read -ra flags <<<"$flags"
		_perfidy_offer "${flags[@]}"
	elif ((operands < most)); then
		_perfidy_offer_value "$operand"
	fi
}

_perfidy() {
	local words typed=$2 lead='' commands=( @COMMAND_NAMES@)
	COMPREPLY=()
	_perfidy_split
	if ((${#words[@]} == 2)); then
		_perfidy_offer "${commands[@]}" help --help --version
	elif [[ ${#words[@]} == 3 && ${words[1]} == help ]]; then
		_perfidy_offer "${commands[@]}"
	elif ((${#words[@]} > 2)); then
		_perfidy_offer_argument
	fi
}

complete -F _perfidy perfidy
