# Forked xorshift32 streams that match calibrate.kit.streams bit for bit.
# GDScript's integers are 64 bits wide, hence each mask.

const MASK = 0xFFFFFFFF
const GOLDEN = 0x9E3779B9
const FOUR_BYTES_SPREAD = 147.80054127099805

var first_state: int
var _state: int


func _init(stream_seed: int):
	first_state = stream_seed
	_state = stream_seed


static func level_seed(level: int, salt: int) -> int:
	return _child_seed(level, salt)


# A child stream, which depends on this one's seed and not on what has been drawn.
func fork(name):
	var label = 5381
	for byte in name.to_utf8() if Engine.get_version_info().major == 3 else name.to_utf8_buffer():
		label = (label * 33 + byte) & MASK
	return get_script().new(_child_seed(first_state, label))


func bits() -> int:
	_state ^= (_state << 13) & MASK
	_state ^= _state >> 17
	_state ^= (_state << 5) & MASK
	return _state


func uniform(low := 0.0, high := 1.0) -> float:
	return low + (high - low) * (bits() / 4294967296.0)


func below(count: int) -> int:
	return int(uniform() * count)


func chance(probability: float) -> bool:
	return uniform() < probability


# Mean 0 and variance 1, nearly normal, and never past 3.5.
func normal() -> float:
	var drawn = bits()
	var total = (drawn & 255) + ((drawn >> 8) & 255) + ((drawn >> 16) & 255) + (drawn >> 24)
	return (total - 510) * (1.0 / FOUR_BYTES_SPREAD)


static func _child_seed(parent: int, label: int) -> int:
	var child = _scramble(parent ^ _scramble(label))
	return child if child != 0 else GOLDEN


static func _scramble(value: int) -> int:
	for _round in 2:
		value = (value + GOLDEN) & MASK
		value = (value + (value << 10)) & MASK
		value ^= value >> 6
		value = (value + (value << 3)) & MASK
		value ^= value >> 11
		value = (value + (value << 15)) & MASK
	return value
