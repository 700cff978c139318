# Lander: hold to burn. Fall through layers of gusting air, and touch down gently before the fuel
# runs out. Speeds are downwards, in metres a second.

const Stream = preload("res://game/streams.gd")

const LEVEL_COUNT = 10
const TICKS_A_SECOND = 20.0
const START_HEIGHT = 30.0
const THRUST = 12.0
const FUEL_TICKS = 70
const LAYER_HEIGHT = 3.0

var gravity: float = Planet.gravity
var tick = 0
var height = START_HEIGHT
var speed = 4.0
var fuel_ticks = FUEL_TICKS
var safe_speed: float
# Empty while the run lasts, and then "cleared" or "died".
var outcome = ""
var cause = null
var _gusts = []


func _init(level: int, intensity: float, salt: int):
	safe_speed = (6.0 - 0.2 * level) / intensity
	var stream = Stream.new(Stream.level_seed(level, salt)).fork("gusts")
	for _layer in int(START_HEIGHT / LAYER_HEIGHT):
		_gusts.append(stream.uniform(-1.0, 1.0) * (0.8 + 0.05 * level))


# Advance one tick, whether the button is held by a player or by a bot.
func step(burn: bool):
	tick += 1
	var pull = gravity + _gusts[int(min(height / LAYER_HEIGHT, _gusts.size() - 1))]
	if burn and fuel_ticks > 0:
		fuel_ticks -= 1
		pull -= THRUST
	speed += pull / TICKS_A_SECOND
	height -= speed / TICKS_A_SECOND
	if height > 0:
		return
	outcome = "cleared" if speed <= safe_speed else "died"
	if outcome == "died":
		cause = "too fast" if fuel_ticks > 0 else "out of fuel"
