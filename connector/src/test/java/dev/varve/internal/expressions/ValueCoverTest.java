package dev.varve.internal.expressions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ValueCoverTest {
    private static boolean passes(Filter filter, Value value) {
        return filter.map(leaf -> BoundsEvaluator.accepts(leaf, value) ? Filter.all() : Filter.none())
                .isAll();
    }

    @Test
    void everyValuePassesHoweverTheCoversAreJoined() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            boolean text = round % 5 == 0;
            List<Value> all = new ArrayList<>();
            ValueCover joined = new ValueCover(20);
            for (int part = random.nextInt(4); part > 0; part--) {
                ValueCover cover = new ValueCover(20);
                int shift = random.nextInt(64);
                for (int i = random.nextInt(40); i > 0; i--) {
                    long number = random.nextInt(20) == 0
                            ? Long.MIN_VALUE + random.nextInt(2) * -1L
                            : random.nextLong() >> shift;
                    all.add(random.nextInt(50) == 0 ? Value.ofNull() : text ? Value.of("" + number) : Value.of(number));
                    cover.add(all.get(all.size() - 1));
                }
                joined.addAll(cover);
            }

            Filter filter = joined.filter(1);
            assertThat(all).allMatch(value -> passes(filter, value));
            assertThat(passes(filter, Value.ofNull())).isEqualTo(all.contains(Value.ofNull()));
        }
    }

    @Test
    void aLateValueDoesNotPullInEverythingBetween() {
        ValueCover cover = new ValueCover(100);
        LongStream.range(1_000_000, 1_005_000).mapToObj(Value::of).forEach(cover::add);
        cover.add(Value.of(7));

        assertThat(cover.ranges())
                .containsExactly(ValueBounds.between(7, 7), ValueBounds.between(1_000_000, 1_004_999));
    }
}
