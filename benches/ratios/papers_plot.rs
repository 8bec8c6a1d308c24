//! The experiments' medians as dots on a logarithmic axis, one line for each program and range.

use crate::papers::{BUDGET, COLUMNS, Row};
use anyhow::Result;
use plotters::prelude::*;

const COLOURS: [RGBColor; 7] = [
    RGBColor(150, 150, 150),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(0, 158, 115),
];

pub fn draw(rows: &[Row], path: &str) -> Result<()> {
    let canvas = SVGBackend::new(path, (900, 140 + 20 * rows.len() as u32)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let (legend, area) = canvas.split_vertically(50);
    let last = rows.len() as i32 - 1;
    let mut chart = ChartBuilder::on(&area)
        .margin(12)
        .x_label_area_size(45)
        .y_label_area_size(150)
        .build_cartesian_2d((2.0..BUDGET as f64).log_scale(), -1..last + 1)?;
    let name = |line: &i32| rows.get((last - line) as usize).map(|row| format!("{} {}", row.program, row.range));
    chart
        .configure_mesh()
        .y_labels(rows.len() + 2)
        .y_label_formatter(&|line| name(line).unwrap_or_default())
        .x_label_formatter(&|executions| format!("{executions}"))
        .x_desc("Median executions to cover every feasible path. No dot: half of the runs did not finish.")
        .label_style(("sans-serif", 15))
        .max_light_lines(1)
        .draw()?;
    for (column, (name, colour)) in COLUMNS.into_iter().zip(COLOURS).enumerate() {
        let dots = (0..).zip(rows).filter_map(|(line, row)| Some((row.medians[column]? as f64, last - line)));
        chart.draw_series(dots.map(|dot| Circle::new(dot, 5, colour.mix(0.85).filled())))?;
        let left = 90 + 115 * column as i32;
        legend.draw(&Circle::new((left, 30), 5, colour.filled()))?;
        legend.draw(&Text::new(name, (left + 10, 24), ("sans-serif", 16)))?;
    }
    Ok(canvas.present()?)
}
