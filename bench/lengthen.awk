# Usage: awk -v operations=N -v seed=S -f lengthen.awk PROGRAM
#
# Spreads a short program's lines evenly through N operations. The others are drawn at random, and
# most of them work on the program's own events. A stretch leaves out the kind of operation that
# ends it, so that the failure does not come early.

# The same numbers in every awk.
function below(limit) {
	state = (state * 48271) % 2147483647
	return int(state / 7) % limit
}

function say(actor, words) {
	print "t" actor ": " words
	written++
}

function pick_actor(event,    tries, actor) {
	for (tries = 0; tries < 20; tries++) {
		actor = below(actors)
		if (!stopped[actor] && (actor, event) in holds)
			return actor
	}
	return 0
}

function fill(    event, kind, rival) {
	event = events ? own[below(events)] : ""
	if (!((current, event) in holds) || stopped[current] || !below(20))
		current = pick_actor(event)
	kind = kinds[1 + below(kind_count)]
	if (kind == ending || (kind == "switch" && ending ~ /able$/) ||
	    (kind == "mmap" && ending == "read"))
		return
	if (kind == "write" || kind == "call" || kind == "touch") {
		say(current, kind " " (1 + below(8)))
	} else if (kind == "stranger") {
		say(current, "open e50 " (below(2) ? "page-faults" : "dummy") " read_format=ID")
		say(current, "read e50")
		say(current, "close e50")
	} else if (event == "") {
		return
	} else if (kind == "switch") {
		say(current, (is_off[event] ? "enable " : "disable ") event)
		say(current, (is_off[event] ? "disable " : "enable ") event)
	} else if (kind == "dup") {
		say(current, "dup " event " e51")
		say(current, "id e51")
		say(current, "close e51")
	} else if (kind == "mmap") {
		say(current, "mmap " event " 0")
		say(current, "peek " event)
		say(current, "munmap " event)
	} else if (kind == "race") {
		if (!has_race || (rival = pick_actor(event)) == current)
			return
		kind = below(2) ? "read " : "reset "
		print "race"
		say(current, kind event)
		say(rival, kind event)
		print "end"
	} else {
		say(current, kind " " event)
	}
}

function follow(line,    word, actor, child, i) {
	split(line, word, /[ :]+/)
	actor = substr(word[1], 2) + 0
	child = substr(word[3], 2) + 0
	if (word[2] == "open") {
		own[events++] = word[3]
		holds[actor, word[3]]
		is_off[word[3]] = line ~ / disabled/
	} else if (word[2] == "fork" || word[2] == "thread") {
		actors = child + 1
		for (i = 0; i < events; i++)
			if ((actor, own[i]) in holds)
				holds[child, own[i]]
	} else if (word[2] == "stop" || word[2] == "continue") {
		stopped[child] = word[2] == "stop"
	} else if (word[2] == "enable" || word[2] == "disable") {
		is_off[word[3]] = word[2] == "disable"
	}
}

{ sub(/#.*/, ""); sub(/^ +/, "") }
/^(perfidy|check|waiting) / { print; next }
/^race/ { has_race = in_race = 1; steps[++step_count] = $0; next }
in_race { steps[step_count] = steps[step_count] "\n" $0; in_race = $0 != "end"; raced += in_race; next }
NF { steps[++step_count] = $0 }

END {
	kind_count = split("read read read id poll reset reset switch switch dup mmap " \
			   "write call touch stranger race race", kinds, " ")
	state = seed + 1
	actors = 1
	for (step = 1; step <= step_count; step++) {
		print steps[step]
		if (steps[step] ~ /^race/) {
			written += raced
		} else {
			written++
			follow(steps[step])
		}
		split(steps[step + 1], next_words, /[ :]+/)
		ending = next_words[2]
		while (written < operations * step / step_count - 3)
			fill()
	}
	while (written < operations)
		say(0, "call 1")
}
