package dev.varve.internal.data.fragments;

import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.scan.Split;

/** Remembers the best rows that a task has seen, and makes its readers skip the rows that cannot be among the top ones. */
interface TopRowChooser {
    /** Adds a filter to a split that rejects rows which can no longer be among the top ones. */
    Split narrow(Split split, ScanTask.LeadingKey known);

    SplitReader.Steering steering(ScanTask.LeadingKey known);

    /** After about this many rows, the readers may be able to skip most others. */
    long likelyRows();
}
