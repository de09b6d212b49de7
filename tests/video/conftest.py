"""A test card that spells out its own frame number, and the forms that people bring it in."""

import os
import subprocess
from pathlib import Path

import av
import imageio_ffmpeg
import numpy as np
import pytest

COLOURS = np.array([[200, 40, 40], [40, 170, 60], [50, 70, 200], [140, 140, 140]], np.uint8)
BT709 = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709"
H264 = "-c:v libx264 -preset ultrafast -crf 16 -g 20 -c:a copy"
HDR = "zscale=p=bt2020:t={}:m=bt2020nc:npl=203,format=yuv420p10le"

# Made from the card, with these output options. Each must read as the card does.
FORMS = {
    "plain.mp4": "-c copy",
    "-12:30 driver's 100%d 行车.mp4": "-c copy",
    "audio-first.mov": "-map 0:a -map 0:v -c:v copy -c:a pcm_s16le",
    "fragmented.mp4": "-c copy -movflags frag_keyframe+empty_moov",
    "no-index.mkv": "-c copy -live 1",
    "flash.flv": "-c copy",
    "really-ts.mp4": "-c copy -f mpegts -output_ts_offset 3600",
    "clock-wraps.ts": "-c copy -output_ts_offset 95441",
    "audio-starts-late.ts": "-c:v copy -af atrim=start=0.5 -c:a aac",
    "audio-ends-early.mp4": "-c:v copy -af atrim=end=1.5 -c:a aac",
    "open-gop.ts": "-c:v libx264 -preset veryfast -x264-params open-gop=1:keyint=20:b-adapt=0:scenecut=0 -c:a copy",
    "mpeg2.mpg": "-c:v mpeg2video -q:v 2 -bf 2 -c:a mp2",
    "h264.avi": f"{H264} -bsf:v h264_mp4toannexb -c:a pcm_mulaw -ar 8000",
    "full-range.avi": "-vf scale=out_color_matrix=bt601:out_range=pc -c:v mjpeg -q:v 2 -c:a pcm_s16le",
    "bare.h264": "-c:v copy -an",
    "bare-open-gop.h264": "-c:v libx264 -preset veryfast -x264-params open-gop=1:keyint=18:b-adapt=0:scenecut=0 -an",
    "non-square.mp4": f"-vf scale=120:ih,setsar=4/3 {H264}",
    "interlaced.ts": f"-vf setfield=tff {H264} -flags +ildct+ilme",
    "hdr-pq.mp4": f"-vf {HDR.format('smpte2084')} {H264}",
    "hdr-hlg.mp4": f"-vf {HDR.format('arib-std-b67')} {H264}",
}
# Stored through this filter, and tagged with the options that undo it.
TURNED = {
    "turned-90.mp4": ("transpose=clock", "-display_rotation 90"),
    "turned-180.mp4": ("hflip,vflip", "-display_rotation 180"),
    "turned-270.mp4": ("scale=120:ih,setsar=4/3,transpose=cclock", "-display_rotation 270"),
    "mirrored.mp4": ("hflip", "-display_hflip"),
}
# Two recordings end to end, with these options for the second.
JOINED = {"clock-restarts.ts": "", "size-changes.ts": "-vf scale=80:48 -output_ts_offset 1.521333"}


class Card:
    """Three seconds at 30 fps: four colours over eight bits, with a beep at 1.0 s."""

    def __init__(self, folder):
        self.folder, self.path = folder, folder / "card.mp4"
        pictures = b"".join(self.picture(number).tobytes() for number in range(90))
        self.ffmpeg(
            "-f rawvideo -pixel_format rgb24 -video_size 160x96 -framerate 30 -i pipe:0 -f lavfi -i "
            "aevalsrc='0.5*sin(2*PI*1000*t)*between(t,1,1.2)':s=48000:d=3 -metadata location=+53.8-001.5/ "
            f"-vf scale=out_color_matrix=bt709,format=yuv420p,{BT709} {H264} -bf 2 -c:a aac -movflags +faststart",
            self.path,
            stdin=pictures,
        )

    @staticmethod
    def ffmpeg(*parts, stdin=b""):
        words = [word for part in parts for word in (part.split() if isinstance(part, str) else [f"file:{part}"])]
        subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *words], input=stdin, check=True)

    @staticmethod
    def picture(number):
        bits = np.array([[220 if number >> bit & 1 else 30] * 3 for bit in range(8)], np.uint8)
        return np.stack([COLOURS.repeat(40, axis=0), bits.repeat(20, axis=0)]).repeat(48, axis=0)

    @staticmethod
    def number(frame):
        height, width, _ = frame.picture.shape
        return sum(
            int(frame.picture[height * 3 // 4, int((bit + 0.5) * width / 8), 1] > 125) << bit for bit in range(8)
        )

    @staticmethod
    def colour_error(frame):
        return np.abs(frame.picture[24, 20::40].astype(int) - COLOURS).max()

    @staticmethod
    def beep(path):
        with av.open(str(path)) as container:
            for sound in container.decode(audio=0):
                if (loud := np.flatnonzero(np.abs(sound.to_ndarray()[0]) > 0.15)).size:
                    return sound.time + loud[0] / sound.sample_rate
        return None

    def convert(self, name, options):
        self.ffmpeg("-i", self.path, options, self.folder / name)
        return self.folder / name

    def form(self, name):
        path = self.folder / name
        if path.exists():
            return path
        if name in TURNED:
            stored = self.convert("stored.mp4", f"-vf {TURNED[name][0]} {H264}")
            self.ffmpeg(TURNED[name][1], "-i", stored, "-c copy", path)
        elif name in JOINED:
            first = self.convert("first.ts", f"-t 1.5 {H264} -c:a aac")
            second = self.convert("second.ts", f"-ss 1.5 {H264} -c:a aac {JOINED[name]}")
            path.write_bytes(first.read_bytes() + second.read_bytes())
        else:
            self.convert(name, FORMS[name])
        return path


@pytest.fixture(scope="session")
def card(tmp_path_factory):
    return Card(tmp_path_factory.mktemp("card"))


@pytest.fixture(params=[*FORMS, *TURNED, *JOINED])
def form(request, card):
    return card.form(request.param)


@pytest.fixture
def children(monkeypatch):
    """Every process started during the test."""
    imageio_ffmpeg.get_ffmpeg_exe()  # Its first call runs the program once.
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


@pytest.fixture
def real_clips():
    if not (folder := os.environ.get("ROADSCRIBE_TEST_DATA")):
        pytest.skip("ROADSCRIBE_TEST_DATA is not set")
    return Path(folder)
