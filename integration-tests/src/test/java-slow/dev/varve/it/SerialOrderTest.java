package dev.varve.it;

import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Races random statements and maintenance, and looks for a serial order that explains each version. For the long mode, set
 * {@code varve.serial.seeds} and {@code varve.serial.rounds}; {@code varve.serial.first} picks the first seed.
 */
@Tag("slow")
class SerialOrderTest extends LakeTest {
    private static final int ROUNDS = Integer.getInteger("varve.serial.rounds", 1);

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("varve.serial.seeds", 2))
                .map(i -> i + Long.getLong("varve.serial.first", 0));
    }

    /** Even seeds have the extension. */
    @ParameterizedTest
    @MethodSource("seeds")
    void sparksStatementsHaveASerialOrder(long seed) {
        useExtension(seed % 2 == 0);
        try (SparkRaceTable table = new SparkRaceTable(this, false)) {
            WatchedFiles.with(
                    table, () -> new RaceReferee(table, seed).run(2 * RaceStatements.Kind.WRITES.size() * ROUNDS));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void keyedInsertsNeverFailAndHaveASerialOrder(long seed) {
        try (SparkRaceTable table = new SparkRaceTable(this, true)) {
            WatchedFiles.with(table, () -> new RaceReferee(table, seed).runAgainstUpserts());
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void commitsHaveASerialOrder(long seed, @TempDir Path folder) {
        new RaceReferee(new SimulatedRaceTable(folder), seed).run(400 * ROUNDS);
    }
}
