# Fit the study's GAMM with mgcv: Rscript mgcv.R PASSES.csv OUT.csv THREADS [GROUP ...]
suppressMessages(library(mgcv))
arguments <- commandArgs(trailingOnly = TRUE)
passes <- read.csv(arguments[1])
groups <- arguments[-(1:3)]

numeric <- c(
  "duration", "carrier_defender_distance", "dangerous_options", "line_break_options",
  "best_distance", "best_defender_distance", "best_defenders_within_5m", "lane_defenders",
  "lane_defender_distance", "unit_spread"
)
flags <- c(
  "organised_defense", "inside_defensive_shape", "pressure", "pressing", "counter_press",
  "recovery_press"
)
for (name in numeric) passes[[name]] <- as.numeric(scale(passes[[name]]))
for (name in c(flags, "suboptimal")) passes[[name]] <- as.numeric(as.logical(passes[[name]]))
for (name in groups) passes[[name]] <- factor(passes[[name]])
for (name in c("game_state", "position_group")) {
  passes[[name]] <- relevel(factor(passes[[name]]), passes[[paste0(name, "_reference")]][1])
}

terms <- c(
  numeric, flags, "game_state", "position_group", "s(carrier_x, carrier_y, k = 18)",
  sprintf("s(%s, bs = 're')", groups)
)
seconds <- system.time(
  fit <- bam(
    reformulate(terms, "suboptimal"), binomial, passes,
    method = "fREML", discrete = TRUE, nthreads = as.integer(arguments[3])
  )
)[["elapsed"]]

linear <- 2:fit$nsdf
named <- sub("^(game_state|position_group)(.+)", "\\1[\\2]", names(coef(fit))[linear])
sds <- vapply(fit$smooth[-1], function(s) sqrt(s$S.scale / fit$sp[[s$label]]), 0)
rows <- function(kind, name, value) data.frame(kind = rep(kind, length(name)), name, value)
write.csv(rbind(
  rows("log_odds", named, coef(fit)[linear]),
  rows("se", named, sqrt(diag(fit$Vp))[linear]),
  rows("sd", groups, sds),
  rows("fitted", 1:50, fitted(fit)[1:50]),
  rows("fit", c("seconds", "smooth_edf"), c(seconds, sum(fit$edf[fit$nsdf + 1:17])))
), arguments[2], row.names = FALSE)
