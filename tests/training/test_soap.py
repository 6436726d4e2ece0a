import torch
import torch.nn.functional as F

from stylekit.training.lesson import adam, descend
from stylekit.training.soap import Soap


def error_after_fitting(make_optimiser, steps=400):
    """Of a matrix fitted to inputs that vary a hundred times more along some axes than others."""
    torch.manual_seed(0)
    mixing = torch.linalg.qr(torch.randn(24, 24)).Q * torch.logspace(0, -2, 24)
    wanted, weight = 0.1 * torch.randn(8, 24), torch.zeros(8, 24, requires_grad=True)
    optimiser = make_optimiser([weight], 0.1)
    for step in range(steps):
        if isinstance(optimiser, Soap):
            optimiser.turn(step)
        optimiser.param_groups[0]["lr"].fill_(0.1 * (1 - step / steps))
        inputs = mixing @ torch.randn(24, 64)
        descend(optimiser, F.mse_loss(weight @ inputs, wanted @ inputs))
    return F.mse_loss(weight, wanted).item()


def test_soap_learns_from_correlated_inputs_sooner_than_adam():
    assert error_after_fitting(Soap) < 0.5 * error_after_fitting(adam)


def test_a_weight_that_gets_no_gradient_stays_as_it_is():
    weight = torch.ones(5, 7, requires_grad=True)
    optimiser = Soap([weight], 0.1)
    for step in range(6):
        optimiser.turn(step)
        descend(optimiser, weight.sum() * 0)
    assert weight.eq(1).all()
