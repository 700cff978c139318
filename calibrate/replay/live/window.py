"""The window, its events and its clock. This is the only module that imports pygame."""

import os
from contextlib import suppress
from dataclasses import replace

import pygame

from calibrate.errors import InputError
from calibrate.kit.geometry import Point
from calibrate.kit.run import TICKS_A_SECOND
from calibrate.kit.verb import Setup
from calibrate.replay.drawing import BACKGROUND, Painter
from calibrate.replay.live.controls import LiveInput
from calibrate.replay.live.session import Phase, PlaySession

SHARE_OF_DESKTOP = 0.85
HEADLESS_DRIVERS = ("dummy", "offscreen")
# Above this width smoothing would cost frames, and the pixels are small enough without it.
WIDEST_SMOOTHED_PIXELS = 560


class GameWindow:
    """Shows the field as large as fits. The level is built at the design width all the same."""

    def __init__(self, title: str, setup: Setup) -> None:
        try:
            pygame.display.init()
            # With no screen, SDL falls back on a window that nobody could see or close.
            if self.is_headless and not os.environ.get("SDL_VIDEODRIVER"):
                raise pygame.error("there is no screen")
            width, height = pygame.display.get_desktop_sizes()[0]
            size = Painter.fitting(setup, width, int(height * SHARE_OF_DESKTOP)).size
            pygame.display.set_mode(size, pygame.RESIZABLE)
        except pygame.error as error:
            raise InputError(f"No window can be opened: {error}. Play on a desktop.") from error
        pygame.display.set_caption(title)
        self._setup = setup

    @property
    def is_headless(self) -> bool:
        return pygame.display.get_driver() in HEADLESS_DRIVERS

    def close(self) -> None:
        pygame.display.quit()

    def run(self, session: PlaySession) -> None:
        """Until the player quits. However it ends, an attempt under way is kept."""
        clock = pygame.time.Clock()
        try:
            with suppress(KeyboardInterrupt):
                while self._frame(session, clock.tick(TICKS_A_SECOND) / 1000):
                    self._show(session)
        finally:
            session.finish()

    def _frame(self, session: PlaySession, elapsed_seconds: float) -> bool:
        """Answer the events, then play the time that has passed. False once the player quits."""
        for event in pygame.event.get():
            is_escape = event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE
            if is_escape or event.type == pygame.QUIT:
                return False
            self._handle(event, session)
        session.advance(elapsed_seconds)
        return True

    def _handle(self, event: pygame.event.Event, session: PlaySession) -> None:
        key = pygame.key.name(event.key) if event.type in (pygame.KEYDOWN, pygame.KEYUP) else ""
        confirms = key == "space" or getattr(event, "button", None) == pygame.BUTTON_LEFT
        if event.type == pygame.KEYDOWN and key in ("r", "n"):
            session.restart(1 if key == "n" else 0)
        elif session.phase == Phase.PLAYING:
            self._steer(event, key, session.controls)
        elif confirms and event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN):
            session.press()
        elif confirms:
            session.release()
        elif key:
            session.controls.set_key_before_run(key, is_down=event.type == pygame.KEYDOWN)

    def _steer(self, event: pygame.event.Event, key: str, controls: LiveInput) -> None:
        """SDL reports a touch as the mouse too."""
        match event.type:
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                controls.press(self._in_world(event.pos))
            case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                controls.release()
            case pygame.MOUSEMOTION:
                controls.move(self._in_world(event.pos))
            case pygame.KEYDOWN:
                controls.key_down(key)
            case pygame.KEYUP:
                controls.key_up(key)

    def _layout(self) -> tuple[Painter, tuple[int, int]]:
        """The painter for the window as it is now, and the corner at which its picture goes."""
        width, height = pygame.display.get_window_size()
        painter = Painter.fitting(self._setup, width, height)
        if painter.width_pixels > WIDEST_SMOOTHED_PIXELS:
            painter = replace(painter, smoothing=1)
        return painter, ((width - painter.size[0]) // 2, (height - painter.size[1]) // 2)

    def _in_world(self, pixel: tuple[int, int]) -> Point:
        painter, (left, top) = self._layout()
        return painter.to_world(pixel[0] - left, pixel[1] - top)

    def _show(self, session: PlaySession) -> None:
        painter, corner = self._layout()
        picture = painter.paint(*session.view())
        if surface := pygame.display.get_surface():
            surface.fill(BACKGROUND)
            surface.blit(pygame.image.frombuffer(picture.tobytes(), picture.size, "RGB"), corner)
        pygame.display.flip()
