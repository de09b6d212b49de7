// One page for each text. The texts arrive as data, and are never read as markup.
#let given = json(bytes(sys.inputs.given))
#let size = given.size * 1pt
#set page(
  width: if given.width == none { auto } else { given.width * 1pt },
  height: auto,
  margin: (x: given.margin * size, y: 0.85 * given.margin * size),
  fill: rgb(..given.ground),
)
#set text(font: ("Inter", "DejaVu Sans"), weight: "medium", size: size, fill: white)
#set par(leading: 0.6em, linebreaks: "optimized")
// A word longer than the line, such as an address, may break anywhere.
#show regex("[!-~]{24,}"): word => word.text.clusters().join(sym.zws)

#for (number, one) in given.texts.enumerate() {
  if number > 0 { pagebreak() }
  set text(dir: if one.right_to_left { rtl } else { ltr })
  for (kind, run) in one.runs {
    if kind == "emoji" { text(font: "Twemoji Mozilla", run) }
    else if kind == "tag" { text(fill: rgb("#ffce1f"), run) }
    else { run }
  }
}
