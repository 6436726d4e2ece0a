import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from stylekit.render.moving_marks import displace, shifted_sheets
from stylekit.render.tiling import wrapped_window
from tests.tools import gap

SIDE, SIZE, APRON, CANVAS = 48, (75, 37), 8, (96, 56)


def moved(sheet, across, down):
    offsets = torch.tensor([across, down]).float().expand(1, 10, 20, 2)
    return displace(shifted_sheets(sheet), offsets, SIZE, APRON, CANVAS).numpy()


def waves(across=0.0, down=0.0, size=(SIDE, SIDE)):
    x, y = np.meshgrid(np.arange(size[0]) + across, np.arange(size[1]) + down)
    levels = 128 + 50 * np.sin(x * np.pi / 4) + 50 * np.cos(y * np.pi / 3)
    return np.dstack([levels] * 4).round().astype(np.uint8)


@given(*[st.integers(-3000, 3000)] * 2)
def test_a_whole_move_gives_the_sheets_own_bytes(across, down):
    sheet = torch.tensor(np.random.default_rng(0).integers(256, size=(SIDE, SIDE, 4), dtype="u1"))
    window = wrapped_window(sheet[None], down, across, *CANVAS[::-1])
    assert np.array_equal(moved(sheet, across, down), window)


@given(*[st.integers(-200, 200)] * 2)
def test_marks_move_by_thirds_of_a_pixel_without_fading(across, down):
    move = across / 3, down / 3
    assert gap(moved(torch.tensor(waves()), *move)[0], waves(*move, CANVAS)).max() <= 2


def test_each_part_of_a_frame_has_its_own_move():
    sheet, offsets = torch.tensor(waves()), torch.zeros(1, 10, 20, 2)
    offsets[:, :, 10:, 0] = 4
    marks = displace(shifted_sheets(sheet), offsets, (80, 40), APRON, CANVAS)[0]
    assert np.array_equal(marks[:, :48], waves(size=CANVAS)[:, :48])
    assert gap(marks[:, 48:].numpy(), waves(4, 0, CANVAS)[:, 48:]).max() <= 1
