# Flood: recolour the patch in the top left corner until it covers the board.
extends "res://tool/calibrate_rules.gd"

const SIZE = 6
const COLOURS = ["R", "G", "B", "Y"]
const MOVES = {"name": "moves", "min": 4, "max": 30, "step": 1, "default": 8}


func describe():
	var levels = []
	for index in 10:
		levels.append({"level": index + 1, "lever": MOVES})
	return {"name": "flood", "levels": levels}


# The layout comes from the deal, not from the dice, so that every attempt gets the same one.
func start(deal, _dice):
	var bits = (deal.level * 7919 + deal.salt) % 2147483646 + 1
	var board = []
	for _cell in SIZE * SIZE:
		bits = bits * 48271 % 2147483647
		board.append(COLOURS[bits % COLOURS.size()])
	return board


func moves(board):
	var colours = COLOURS.duplicate()
	colours.erase(board[0])
	return colours


# With a `copy`, `step` may change the board that it is given.
func copy(board):
	return board.duplicate()


func step(board, colour, _dice):
	for cell in patch(board):
		board[cell] = colour
	return board


func outcome(board):
	return "cleared" if board.count(board[0]) == board.size() else ""


func progress(board):
	return float(patch(board).size()) / board.size()


func move_limit(deal):
	return deal.knobs.moves


func show(board):
	var picture = ""
	for cell in board.size():
		picture += ("\n" if cell > 0 and cell % SIZE == 0 else "") + board[cell]
	return picture


func patch(board):
	var cells = [0]
	for cell in cells:
		var left = cell - 1 if cell % SIZE > 0 else cell
		var right = cell + 1 if cell % SIZE < SIZE - 1 else cell
		for next in [left, right, cell - SIZE, cell + SIZE]:
			if next >= 0 and next < board.size() and board[next] == board[0] and not next in cells:
				cells.append(next)
	return cells
