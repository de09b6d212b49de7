"""The names that `import roadscribe` offers. The page and the command use these too."""

from roadscribe.core.api import (
    analyze,
    analyzing,
    ask,
    asking,
    backends,
    batch,
    batching,
    captioning,
    check_photo,
    export,
    exporting,
    glance,
    glancing,
    grounded_frames,
    overlay,
    overlaying,
    preparing,
    read_tone,
    rewrite,
    stream,
    thumbnails,
    write,
    writing,
)
from roadscribe.core.asking.answers import Answer, AnswerSoFar
from roadscribe.core.asking.ask import MAX_QUESTION_CHARACTERS
from roadscribe.core.backends.large import Backends
from roadscribe.core.batch.results import Batch, BatchProgress, Row
from roadscribe.core.batch.review import Stages
from roadscribe.core.diffvc.glance import Glimpse
from roadscribe.core.errors import (
    ClipError,
    ExportError,
    ModelError,
    RoadscribeError,
    SceneError,
    SettingsError,
    ToneError,
    explain,
)
from roadscribe.core.export.files import ExportOptions
from roadscribe.core.export.options import EXPORT_SUFFIXES, Span, export_span, export_suffix
from roadscribe.core.export.record import load_caption
from roadscribe.core.export.subtitles import to_webvtt
from roadscribe.core.grounding.drawing import COLOURS, colour_of
from roadscribe.core.grounding.frames import GroundedFrames
from roadscribe.core.grounding.strategies import GROUNDINGS, grounding_named
from roadscribe.core.progress import Progress, Work, finish, relay
from roadscribe.core.scene.actors import MAX_NAME_CHARACTERS, NOBODY, UNIDENTIFIED, Actor
from roadscribe.core.scene.facts import Fact, clock
from roadscribe.core.scene.happenings import Event
from roadscribe.core.scene.scene import ROLES, Scene
from roadscribe.core.scene.storage import load_scene
from roadscribe.core.settings import ASSETS, Settings, load_settings
from roadscribe.core.tone.controls import BANDS, MAX_CHOICES, MAX_WORDS, MIN_WORDS, Tone, band
from roadscribe.core.tone.presets import PRESETS, load_preset, save_preset
from roadscribe.core.tone.reading import Reading
from roadscribe.core.tone.vocabulary import COMMON_TRAITS, STYLES, TRAITS
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import frames_at
from roadscribe.core.video.example import OPEN_CLIPS, download_example, example_clip
from roadscribe.core.video.probe import open_clip
from roadscribe.core.writing.results import Caption, Draft

__all__ = [
    "ASSETS",
    "BANDS",
    "COLOURS",
    "COMMON_TRAITS",
    "EXPORT_SUFFIXES",
    "GROUNDINGS",
    "MAX_CHOICES",
    "MAX_NAME_CHARACTERS",
    "MAX_QUESTION_CHARACTERS",
    "MAX_WORDS",
    "MIN_WORDS",
    "NOBODY",
    "OPEN_CLIPS",
    "PRESETS",
    "ROLES",
    "STYLES",
    "TRAITS",
    "UNIDENTIFIED",
    "Actor",
    "Answer",
    "AnswerSoFar",
    "Backends",
    "Batch",
    "BatchProgress",
    "Caption",
    "Clip",
    "ClipError",
    "Draft",
    "Event",
    "ExportError",
    "ExportOptions",
    "Fact",
    "Glimpse",
    "GroundedFrames",
    "ModelError",
    "Progress",
    "Reading",
    "RoadscribeError",
    "Row",
    "Scene",
    "SceneError",
    "Settings",
    "SettingsError",
    "Span",
    "Stages",
    "Tone",
    "ToneError",
    "Work",
    "analyze",
    "analyzing",
    "ask",
    "asking",
    "backends",
    "band",
    "batch",
    "batching",
    "captioning",
    "check_photo",
    "clock",
    "colour_of",
    "download_example",
    "example_clip",
    "explain",
    "export",
    "export_span",
    "export_suffix",
    "exporting",
    "finish",
    "frames_at",
    "glance",
    "glancing",
    "grounded_frames",
    "grounding_named",
    "load_caption",
    "load_preset",
    "load_scene",
    "load_settings",
    "open_clip",
    "overlay",
    "overlaying",
    "preparing",
    "read_tone",
    "relay",
    "rewrite",
    "save_preset",
    "stream",
    "thumbnails",
    "to_webvtt",
    "write",
    "writing",
]
