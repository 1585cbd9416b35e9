package dev.varve.internal.data.writing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/** A row is a time. Its partition is the time divided by 1,000. */
class InputLayoutTest {
    private static InputLayout of(LongStream... tasks) {
        return InputLayout.ofAll(Stream.of(tasks)
                .map(times -> InputLayout.ofTask(
                        times.<InternalRow>mapToObj(time -> new GenericInternalRow(new Object[] {time / 1000, time}))
                                .iterator(),
                        List.of(DataTypes.LongType, DataTypes.LongType),
                        1))
                .toList());
    }

    @Test
    void tasksThatCoverSuccessiveTimesNeedNothing() {
        InputLayout layout = of(LongStream.range(1500, 3000), LongStream.empty(), LongStream.range(0, 1500));

        assertThat(layout.sorted()).isTrue();
        assertThat(layout.needsNoShuffle(1000, 2)).isTrue();
    }

    @Test
    void rowsThatSwapPlacesWithinATaskNeedOnlyASort() {
        InputLayout withinPartitions =
                of(LongStream.range(0, 1000).map(time -> time ^ 1), LongStream.range(1000, 2000));
        InputLayout betweenPartitions = of(LongStream.of(0, 1000, 1, 1001), LongStream.of(2000, 2001));

        for (InputLayout layout : List.of(withinPartitions, betweenPartitions)) {
            assertThat(layout.sorted()).isFalse();
            assertThat(layout.needsNoShuffle(1000, 2)).isTrue();
        }
    }

    @Test
    void overlappingSmallOrUnevenTasksNeedAShuffle() {
        assertThat(of(LongStream.range(0, 600), LongStream.range(500, 1000)).needsNoShuffle(1, 2))
                .isFalse();
        assertThat(of(LongStream.range(0, 300), LongStream.range(300, 600), LongStream.range(600, 900))
                        .needsNoShuffle(500, 2))
                .isFalse();
        assertThat(of(LongStream.range(0, 4000), LongStream.range(4000, 4100)).needsNoShuffle(1, 2))
                .isFalse();
    }

    @Test
    void aTaskStopsLookingAtRowsInRandomOrder() {
        InputLayout layout = of(new Random(1).longs(0, 8000));

        assertThat(layout.mostRowsInATask()).isLessThan(2000);
        assertThat(layout.needsNoShuffle(1, 1)).isFalse();
    }
}
