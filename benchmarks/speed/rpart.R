# Prints the seconds that rpart takes for the whole pruning curve of a CSV file, reading left out.
library(rpart)
table <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE, na.strings = "")
control <- rpart.control(xval = 10, cp = 0, minsplit = 2, maxsurrogate = 0, maxcompete = 0)
cat(system.time(rpart(outcome ~ ., table, control = control))[["elapsed"]])
