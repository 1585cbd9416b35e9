package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.varve.examples.Earthquakes;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EarthquakesTest extends LakeTest {
    private static final List<String> NAMES =
            List.of(("time,latitude,longitude,depth,mag,magType,nst,gap,dmin,rms,net,id,updated,place,type,"
                            + "horizontalError,depthError,magError,magNst,status,locationSource,magSource")
                    .split(","));

    private static final String BYTE_ORDER_MARK = "\uFEFF";

    @TempDir
    Path downloads;

    /** A feed of one invented event, with every field quoted. */
    private Path feed(List<String> header, String separator, Map<String, String> changed) throws IOException {
        Map<String, String> event = new HashMap<>(Map.of(
                "time", "2026-03-01T10:00:00.000Z", "updated", "2026-03-01T11:00:00.000Z", "id", "xx1", "mag", "1.5"));
        event.putAll(changed);
        Function<Stream<String>, String> line = cells -> cells.map(cell -> '"' + cell.replace("\"", "\"\"") + '"')
                .collect(Collectors.joining(separator, "", "\r\n"));
        return Files.writeString(
                downloads.resolve("feed.csv"),
                BYTE_ORDER_MARK
                        + line.apply(header.stream().map(name -> name.toUpperCase(Locale.ROOT)))
                        + line.apply(header.stream().map(name -> event.getOrDefault(name, "")))
                        + line.apply(header.stream().map(name -> "")));
    }

    @Test
    void aFeedThatASpreadsheetSavedAgainIsReadByItsColumnNames() throws IOException {
        List<String> header = new ArrayList<>(NAMES);
        header.add(0, "my notes");
        Collections.reverse(header);

        new Earthquakes(spark, "t").merge(feed(header, ",", Map.of("place", "5km N of\n\"Here\", There")));

        assertThat(rows("SELECT id, time, mag, place, status FROM t"))
                .containsExactly("xx1,2026-03-01T10:00:00Z,1.500000,5km N of\n\"Here\", There,null");
    }

    @Test
    void aFileThatCannotBeReadIsRefusedWithTheCause() {
        Earthquakes quakes = new Earthquakes(spark, "t");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> quakes.merge(feed(NAMES, ";", Map.of())))
                .withMessageContainingAll("\"TIME\";\"LATITUDE\"", "time, latitude", "commas");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> quakes.merge(feed(NAMES, ",", Map.of("mag", "1,5"))))
                .withMessageContainingAll("xx1", "mag", "'1,5'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> quakes.merge(feed(NAMES, ",", Map.of("time", ""))))
                .withMessageContainingAll("xx1", "time");
        Path cut = downloads.resolve("cut.csv");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> quakes.merge(Files.writeString(cut, String.join(",", NAMES) + "\n2026-03-01,12.5")))
                .withMessageContainingAll("cut.csv", "2026-03-01,12.5");
        assertThat(version()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachDownloadGivesTheFiguresComputedFromTheText(boolean extension) {
        useExtension(extension);
        Earthquakes quakes = new Earthquakes(spark, "t");

        assertThat(TestData.earthquakes().stream().map(quakes::merge))
                .containsExactly(
                        new Earthquakes.Figures(
                                "2020-02-26.csv",
                                List.of(11413L, 0L, 0L, 0L, 0L, 11413L, 8709L),
                                new BigDecimal("18194.46"),
                                31),
                        new Earthquakes.Figures(
                                "2020-03-04.csv",
                                List.of(3110L, 697L, 614L, 500L, 33L, 14490L, 11225L),
                                new BigDecimal("22737.14"),
                                38),
                        new Earthquakes.Figures(
                                "2020-03-21.csv",
                                List.of(7479L, 894L, 755L, 628L, 77L, 21892L, 17099L),
                                new BigDecimal("33279.10"),
                                55));
        assertThat(number("SELECT count(DISTINCT _row_id) FROM t")).isEqualTo(21892);
        assertThat(about("SELECT DISTINCT sort_order[0] FROM t.fragments")).containsExactly("time");
    }
}
