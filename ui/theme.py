"""Asphalt and road-marking yellow, in the system's own fonts. The colours themselves are in base.css."""

import gradio as gr

from roadscribe.ui.markup import PAGE_ASSETS

STYLESHEETS = [
    PAGE_ASSETS / f"{name}.css" for name in ("base", "controls", "clip", "caption", "tabs", "people", "export", "batch")
]

_COLOURS = {
    "body_background_fill": "var(--ground)",
    "body_text_color": "var(--ink)",
    "body_text_color_subdued": "var(--muted)",
    "background_fill_primary": "var(--card)",
    "background_fill_secondary": "var(--well)",
    "block_background_fill": "transparent",
    "block_title_text_color": "var(--ink)",
    "block_info_text_color": "var(--muted)",
    "border_color_primary": "var(--line)",
    "color_accent_soft": "var(--accent-soft)",
    "input_background_fill": "var(--card)",
    "input_border_color": "var(--edge)",
    "input_border_color_focus": "var(--focus)",
    "input_placeholder_color": "var(--faint)",
    "slider_color": "var(--accent-line)",
    "checkbox_background_color": "var(--card)",
    "checkbox_background_color_selected": "var(--accent-deep)",
    "checkbox_border_color": "var(--faint)",
    "checkbox_border_color_selected": "var(--accent-deep)",
    "button_secondary_background_fill": "var(--card)",
    "button_secondary_background_fill_hover": "var(--well)",
    "button_secondary_border_color": "var(--edge)",
    "button_secondary_text_color": "var(--ink)",
}


def theme() -> gr.themes.Base:
    fonts = [gr.themes.Font(name) for name in ("system-ui", "sans-serif")]
    base = gr.themes.Base(primary_hue="amber", neutral_hue="stone", font=fonts, font_mono=[gr.themes.Font("monospace")])
    return base.set(
        **_COLOURS,
        **{f"{name}_dark": value for name, value in _COLOURS.items()},
        color_accent="var(--accent-line)",
        block_border_width="0px",
        block_padding="0px",
        block_title_text_size="13px",
        block_title_text_weight="600",
        input_border_width="1px",
        input_padding="7px 10px",
        input_radius="8px",
        button_border_width="1px",
        button_small_radius="8px",
        button_small_padding="6px 11px",
        button_small_text_size="13px",
        button_small_text_weight="500",
        layout_gap="12px",
        form_gap_width="10px",
    )
