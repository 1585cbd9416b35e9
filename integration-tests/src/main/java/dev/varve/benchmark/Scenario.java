package dev.varve.benchmark;

import java.util.List;

/**
 * One row of the benchmark's result. In a statement, {@code $t} is the table and {@code $i} counts the repetitions.
 *
 * @param setUp statements that run once beforehand, untimed
 * @param peerSql the statement that the other formats run. It differs from {@code sql} where they lack a feature.
 * @param writes how many times the statement runs if it changes the table; 0 for a read
 * @param reportsBytes whether the result also gives the bytes written
 */
record Scenario(
        String name,
        Format.Shape shape,
        List<String> setUp,
        String sql,
        String peerSql,
        int writes,
        boolean reportsBytes) {
    static Scenario read(String name, String sql) {
        return new Scenario(name, Format.Shape.BY_TIME, List.of(), sql, sql, 0, false);
    }

    static Scenario write(String name, String sql, int times) {
        return new Scenario(name, Format.Shape.BY_TIME, List.of(), sql, sql, times, true);
    }

    Scenario on(Format.Shape other) {
        return new Scenario(name, other, setUp, sql, peerSql, writes, reportsBytes);
    }

    Scenario after(String statement) {
        return new Scenario(name, shape, List.of(statement), sql, peerSql, writes, reportsBytes);
    }

    Scenario named(String other) {
        return new Scenario(other, shape, setUp, sql, peerSql, writes, reportsBytes);
    }

    Scenario withoutBytes() {
        return new Scenario(name, shape, setUp, sql, peerSql, writes, false);
    }

    Scenario inPeers(String statement) {
        return new Scenario(name, shape, setUp, sql, statement, writes, reportsBytes);
    }

    /** Plain Parquet cannot be updated, so it takes no part once the table has been. Delta has no compaction that only sorts. */
    boolean suits(Format format) {
        if (format == Format.DELTA) {
            return shape != Format.Shape.INTERLEAVED;
        }
        return format != Format.PARQUET
                || (writes == 0
                        && shape != Format.Shape.KEYED
                        && !name.endsWith("-updated")
                        && !name.equals("aggregate-appended"));
    }
}
