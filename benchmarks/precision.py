"""What `--precision fast` costs in quality. Prints fast / fp32."""

import itertools

from benchmarks.common import REFERENCE, as_saved, compare, mean, scorer
from stylekit import Stylizer, catalog
from stylekit.metrics.scoring import read_opaque


def main() -> None:
    pictures = sorted((REFERENCE / "microast" / "styles").glob("*.jpg"))
    built_in = {path.stem: path for path in pictures if path.stem in catalog.STYLES}
    for method, styles in (("P²-GAN", built_in), ("SCTNet", {path: path for path in pictures})):
        photos = itertools.cycle(sorted((REFERENCE / "content").glob("*.jpg")))
        scores: dict[str, list] = {"fast": [], "fp32": []}
        for style, picture in styles.items():
            pixels = read_opaque(next(photos))
            for precision, rows in scores.items():
                painted = Stylizer(style, native=True, precision=precision)(pixels)
                rows.append(scorer(picture).picture(as_saved(painted), pixels))
        compare(f"{method}, {len(styles)} styles", mean(scores["fast"]), mean(scores["fp32"]))


if __name__ == "__main__":
    main()
