"""The options for scoring sound."""

import argparse

from detmetrics import _core


def add_sound_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("sound (S is in seconds)").add_argument
    add("--uem", metavar="FILE", help="each recording's scored time, or its duration")
    add("--duration", type=float, metavar="S", help="of every recording")
    add("--song-gap", type=float, metavar="S", help="merge detections this close into songs")
    add(
        "--no-merge",
        action="store_false",
        dest="merge",
        default=None,
        help="score the pieces from overlapping clips as they are",
    )
    add("--convention", metavar="|".join(_core.sound.CONVENTIONS), help="for IER, DER and JER")
    add("--collar", type=float, metavar="S", help="the time left out around each true boundary")
    add("--skip-overlap", action="store_true", help="leave out the time with two truths or more")
    add("--segment", type=float, metavar="S", help="the length of a segment (default 1)")
    add("--event-collar", type=float, metavar="S", help="an event's tolerance (default 0.2)")
    add("--event-share", type=float, metavar="SHARE", help="that of its end (default 0.5)")
    add("--onset-only", action="store_true", help="match events by their start alone")
    add("--duration-edges", metavar="EDGES", help="for --by duration (default 0.5,1,2,4)")
    add("--band-edges", metavar="EDGES", help="for --by band (default 2000,4000,6000,8000 Hz)")
