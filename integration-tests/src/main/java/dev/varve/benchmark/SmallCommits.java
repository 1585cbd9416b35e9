package dev.varve.benchmark;

import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;

/**
 * Writes the view {@code input} to a table with {@code auto-maintain} in many small commits, in order of arrival, and
 * gives it no other care. It counts files and requests, and times nothing.
 */
final class SmallCommits {
    private static final int REPORTS = 4;
    private static final int COMMITS_PER_CORRECTION = 10;
    private static final int CORRECTED_ROWS = 5;

    private final SparkSession spark;
    private final Queue<Relay.Request> requests = new ConcurrentLinkedQueue<>();
    private final String table = Format.VARVE.table(Format.Shape.KEYED);
    private final Random random;

    /** One row of each commit so far. Corrections and point reads choose among these. */
    private final List<Row> samples = new ArrayList<>();

    private long bytesWritten;
    private long bytesRewritten;

    SmallCommits(SparkSession spark, Relay relay, long seed) {
        this.spark = spark;
        random = new Random(seed);
        relay.setGate(request -> {
            requests.add(request);
            return Relay.Fate.PASSED;
        });
    }

    void run(long rows, int commits) {
        Format.VARVE.create(spark, Format.Shape.KEYED, Map.of("auto-maintain", "true"));
        Iterator<Row> arrivals = spark.table("input").orderBy("insert_time").toLocalIterator();
        System.out.println(
                "| Commits | Most files in a partition | Most files that a point read opens | Requests for each commit: mean, most | Bytes rewritten ÷ written | Bytes rewritten ÷ table |");
        System.out.println("|---|---|---|---|---|---|");
        IntSummaryStatistics perCommit = new IntSummaryStatistics();
        for (int commit = 1; commit <= commits; commit++) {
            List<Row> batch = IteratorUtils.toList(
                    IteratorUtils.boundedIterator(arrivals, rows * commit / commits - rows * (commit - 1) / commits));
            samples.add(batch.get(0));
            if (commit % COMMITS_PER_CORRECTION == 0) {
                Stream.generate(this::sample)
                        .limit(CORRECTED_ROWS)
                        .map(this::corrected)
                        .forEach(batch::add);
            }
            perCommit.accept(write(batch));
            if (commit % Math.max(1, commits / REPORTS) == 0) {
                report(commit, perCommit);
                perCommit = new IntSummaryStatistics();
            }
        }
        if (spark.table(table).select("event_id").distinct().count() != rows
                || spark.table(table).count() != rows) {
            throw new IllegalStateException("The table does not hold each event once.");
        }
    }

    /** Returns the number of requests. Data that is sent after the statement's own commit is the work of maintenance. */
    private int write(List<Row> batch) {
        requests.clear();
        spark.createDataFrame(batch, spark.table("input").schema()).write().insertInto(table);
        boolean committed = false;
        for (Relay.Request request : requests) {
            if (request.method().equals("PUT") && request.target().contains("/data/")) {
                bytesWritten += committed ? 0 : request.bodyBytes();
                bytesRewritten += committed ? request.bodyBytes() : 0;
            }
            committed |= request.method().equals("PUT") && request.target().matches(".*/metadata/\\d+\\.json.*");
        }
        return requests.size();
    }

    private void report(int commits, IntSummaryStatistics perCommit) {
        Row files = spark.sql(
                        "SELECT max(files), sum(bytes) FROM (SELECT count(*) AS files, sum(size_bytes) AS bytes FROM "
                                + table + ".files GROUP BY partition)")
                .head();
        long opened = Stream.concat(Stream.generate(this::sample).limit(20), Stream.of(samples.get(samples.size() - 1)))
                .mapToLong(this::filesOpenedToRead)
                .max()
                .orElseThrow();
        System.out.printf(
                Locale.ROOT,
                "| %,d | %d | %d | %.0f, %d | %.2f | %.2f |%n",
                commits,
                files.getLong(0),
                opened,
                perCommit.getAverage(),
                perCommit.getMax(),
                (double) bytesRewritten / bytesWritten,
                (double) bytesRewritten / files.getLong(1));
    }

    private long filesOpenedToRead(Row row) {
        requests.clear();
        Dataset<Row> events = spark.table(table);
        if (events.where(events.col("event_time").equalTo(row.getAs("event_time")))
                .collectAsList()
                .isEmpty()) {
            throw new IllegalStateException("The table has lost " + row + ".");
        }
        return requests.stream()
                .map(Relay.Request::target)
                .filter(target -> target.contains("/data/"))
                .distinct()
                .count();
    }

    private Row sample() {
        return samples.get(random.nextInt(samples.size()));
    }

    private Row corrected(Row row) {
        return RowFactory.create(IntStream.range(0, row.size())
                .mapToObj(i -> i == row.fieldIndex("score") ? random.nextDouble() : row.get(i))
                .toArray());
    }
}
