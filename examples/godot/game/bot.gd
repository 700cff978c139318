# A pilot who glances at the ship a few times a second, misjudges it, and acts a moment later.

const Stream = preload("res://game/streams.gd")

# Each error is a standard deviation, as a share of the thing judged. `idle` gives no input.
const PROFILES = {
	"median": {"reaction_ticks": 4, "height_error": 0.12, "speed_error": 0.15, "drop_rate": 0.08},
	"idle": null,
}
const MOST_TICKS = 1200
# It means to touch down at this speed, and lets itself fall faster the higher it is.
const TOUCHDOWN_SPEED = 1.2
const SPEED_A_METRE = 0.75

var _profile
var _noise


func _init(profile: String, trial_seed: int):
	_profile = PROFILES[profile]
	_noise = Stream.new(trial_seed).fork("bot")


func play(lander) -> Dictionary:
	var burning = false
	var intended = false
	while lander.outcome == "" and lander.tick < MOST_TICKS:
		if _profile and lander.tick % _profile.reaction_ticks == 0:
			# The hand carries out only now what the last glance decided, if it does at all.
			if not _noise.chance(_profile.drop_rate):
				burning = intended
			intended = _wants_to_burn(lander, burning)
		lander.step(burning)
	return {
		"outcome": lander.outcome if lander.outcome != "" else "stalled",
		"seconds": lander.tick / lander.TICKS_A_SECOND,
		"cause": lander.cause,
	}


# Judges where the ship will be once the hand has moved. The gusts cannot be seen.
func _wants_to_burn(lander, burning: bool) -> bool:
	var ahead_seconds = _profile.reaction_ticks / lander.TICKS_A_SECOND
	var speed = lander.speed * (1.0 + _profile.speed_error * _noise.normal())
	var height = lander.height * (1.0 + _profile.height_error * _noise.normal())
	speed += (lander.gravity - (lander.THRUST if burning else 0.0)) * ahead_seconds
	return speed > TOUCHDOWN_SPEED + SPEED_A_METRE * max(0.0, height - speed * ahead_seconds)
