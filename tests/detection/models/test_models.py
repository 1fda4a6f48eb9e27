import math

import pytest
import torch
from torch.nn import functional as F

from detection.errors import DetectionError
from detection.evaluation.cost import count_flops
from detection.models import ASPP, C3CSFM, MDFPN, BiFPNConcat, YOLOv5Loss, YOLOv5Neck
from detection.models.heads.priors import assign, make_priors
from detection.models.layers.blocks import C3, SPDConv
from detection.models.losses.yolov5 import OVERLAPS, ciou
from detection.models.necks.fusion import WeightedFusion

# isort: split
from mmdet.structures import DetDataSample
from mmengine.structures import InstanceData

STRIDES = (8, 16, 32)
SHAPES = [(16, 32), (8, 16), (4, 8)]
ANCHORS = torch.tensor([[[10.0, 10.0]], [[60.0, 60.0]], [[300.0, 300.0]]])


def sample(boxes, label=0):
    boxes = torch.tensor(boxes, dtype=torch.float32).reshape(-1, 4)
    return DetDataSample(gt_instances=InstanceData(bboxes=boxes, labels=torch.full((len(boxes),), label)))


def assigned_priors(box):
    _, candidate = assign(torch.tensor([box], dtype=torch.float32), SHAPES, STRIDES, ANCHORS, 4.0)
    return sorted(make_priors(SHAPES, STRIDES, ANCHORS)[candidate, :3].tolist())


@pytest.mark.parametrize(
    ("scale", "millions"), [("n", 1.9), ("s", 7.2), ("m", 21.2), ("l", 46.6), ("x", 86.7)]
)
def test_scales_have_the_published_sizes(build, scale, millions):
    with torch.device("meta"):
        model = build(
            model__backbone__scale=scale,
            model__backbone__channels=(64, 128, 256, 512, 1024),
            model__bbox_head__num_classes=80,
        )
    count = sum(p.numel() for p in model.parameters())
    assert round(count / 1e6, 1) == millions
    assert scale != "s" or count == 7_235_389


def test_a_box_takes_its_cell_and_the_two_nearer_neighbours():
    # The centre (18, 46) is at column 2.25 and row 5.75 of the finest map.
    assert assigned_priors([13, 41, 23, 51]) == [[1, 5, 8], [2, 5, 8], [2, 6, 8]]


def test_a_box_in_the_corner_has_no_cell_outside():
    assert assigned_priors([250, 122, 256, 128]) == [[31, 15, 8]]


def test_a_box_unlike_every_anchor_takes_its_best():
    # 256 x 5 differs from the three anchors by factors of 25.6, 12 and 60.
    assert {stride for _, _, stride in assigned_priors([0, 60, 256, 65])} == {16}


def test_ciou_worked_by_hand():
    aspect = 4 / math.pi**2 * (math.atan(2) - math.atan(0.5)) ** 2
    expected = 1 / 3 - 1 / 32 - aspect**2 / (2 / 3 + aspect)
    assert ciou(torch.tensor([0.0, 0, 4, 2]), torch.tensor([1.0, 0, 3, 4])) == pytest.approx(expected)


def test_loss_worked_by_hand():
    # Logits of 0 give the anchor itself, [0, 0, 8, 8], and probabilities of a half.
    priors = torch.tensor([[0.0, 0, 8, 8, 8], [1, 0, 8, 8, 8]])
    first = torch.tensor([0])
    loss = YOLOv5Loss("eiou", box_gain=2, positive_weight=3)
    terms = loss(torch.zeros(1, 2, 7), priors, (first, first), torch.tensor([[2.0, 0, 6, 8]]), first)
    assert terms["loss_box"] == pytest.approx(2 * (1 - (0.5 - 16 / 64)) / 3)
    assert terms["loss_objectness"] == pytest.approx((3 * 0.5 + 0.5 + 1) * math.log(2) / 3)
    assert terms["loss_class"] == pytest.approx(2 * math.log(2) / 3)


@pytest.mark.parametrize("overlap", ["ciou", "eiou"])
@pytest.mark.parametrize("boxes", [[], [[0, 0, 256, 40], [251, 87, 256, 96], [30, 30, 30, 50]]])
def test_gradients_are_finite_for_empty_thin_and_cut_boxes(build, overlap, boxes):
    model = build(model__bbox_head__loss__overlap=overlap)
    losses = model(torch.randn(2, 3, 96, 256), [sample(boxes), sample([])], "loss")
    sum(losses.values()).backward()
    assert (losses["loss_box"] > 0) == bool(boxes)
    assert all(p.grad.isfinite().all() for p in model.parameters())


@pytest.mark.parametrize(
    ("bad", "message"), [(sample([[0, 0, 9, 9]], 2), "label 2"), (DetDataSample(), "no gt_instances")]
)
def test_bad_labels_are_named(build, bad, message):
    with pytest.raises(DetectionError, match=message):
        build()(torch.zeros(1, 3, 64, 64), [bad], "loss")


def test_csfm_adds_both_attentions_back():
    block = C3CSFM(8, 16).eval()
    for p in [*block.channel_gate.parameters(), *block.spatial_gate.parameters()]:
        torch.nn.init.zeros_(p)  # every sigmoid is then a half
    x = torch.randn(1, 8, 4, 6)
    torch.testing.assert_close(block(x), C3.forward(block, x) * 1.5 * 1.25)


def test_fusion_weights_are_normalised_and_never_negative():
    fusion = WeightedFusion((1, 1, 1), 2, "C3", 1)
    fusion.block = torch.nn.Identity()
    fusion.weights.data = torch.tensor([3.0, 1.0, -2.0])
    assert fusion(*torch.ones(3, 1, 1, 1, 1)).flatten().tolist() == pytest.approx([0.75, 0.25, 0], abs=1e-4)


def test_every_mdfpn_node_takes_three_levels():
    neck = MDFPN((8, 16, 32))
    outputs = neck([torch.randn(2, 8, 8, 12), torch.randn(2, 16, 4, 6), torch.randn(2, 32, 2, 3)])
    assert [x.shape[1:] for x in outputs] == [(8, 8, 12), (16, 4, 6), (32, 2, 3)]
    sum(x.square().sum() for x in outputs).backward()
    nodes = [m for m in neck.modules() if isinstance(m, WeightedFusion)]
    assert [int(node.weights.grad.count_nonzero()) for node in nodes] == [3] * 4


def test_giou_worked_by_hand():
    # They share 4 of a union of 12, in an enclosing box of 16.
    assert OVERLAPS["giou"](torch.tensor([0.0, 0, 4, 2]), torch.tensor([1.0, 0, 3, 4])) == pytest.approx(
        1 / 12
    )


def test_spd_conv_is_space_to_depth_and_a_convolution_of_stride_one():
    layer, x = SPDConv(3, 5).conv, torch.randn(2, 3, 8, 12)
    kernel = F.pixel_unshuffle(layer.weight, 2)
    assert kernel.shape == (5, 12, 3, 3)
    torch.testing.assert_close(layer(x), F.conv2d(F.pixel_unshuffle(x, 2), kernel, padding=1))


def test_aspp_sees_its_dilations_and_the_whole_map():
    torch.manual_seed(0)
    block, x = ASPP(16, 8, dilations=(2, 5)).eval(), torch.randn(1, 16, 1, 9, requires_grad=True)
    block(x)[..., 0].sum().backward()
    slopes = x.grad[0, :, 0]
    assert slopes[:, 8].any()
    assert [n for n in range(9) if not slopes[:, n].allclose(slopes[:, 8])] == [0, 2, 5]


def test_bifpn_concat_with_even_weights_is_the_plain_neck_on_halved_inputs():
    weighted, plain = BiFPNConcat((8, 16, 32)).eval(), YOLOv5Neck((8, 16, 32)).eval()
    state = weighted.state_dict()
    plain.load_state_dict(
        {k.replace(".block.", "."): v for k, v in state.items() if not k.endswith(".weights")}
    )
    for node in (plain.top_down4, plain.out3, plain.out4, plain.out5):
        node.register_forward_pre_hook(lambda _, inputs: inputs[0] / 2.0001)
    maps = [torch.randn(2, 8, 8, 12), torch.randn(2, 16, 4, 6), torch.randn(2, 32, 2, 3)]
    torch.testing.assert_close(weighted(maps), plain(maps))


def test_flops_worked_by_hand():
    assert count_flops(torch.nn.Conv2d(3, 5, 3, 2, 1), (8, 12)) == 2 * 3 * 9 * 5 * 4 * 6
