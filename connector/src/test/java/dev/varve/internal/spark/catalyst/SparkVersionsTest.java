package dev.varve.internal.spark.catalyst;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.varve.Refusals;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SparkVersionsTest {
    @ParameterizedTest
    @CsvSource({
        "3.5, 3.5.3",
        "3.5, 3.5.10",
        "3.5, 3.5.5-amzn-1",
        "4.0, 4.0.0",
        "4.1, 4.1.0",
        "4.2, 4.2.0",
        "4.3, 4.3.0-SNAPSHOT"
    })
    void aJarServesItsOwnLine(String line, String spark) {
        assertThatCode(() -> SparkVersions.requireSupported(line, spark)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({
        "3.5, 3.5.2, varve-spark-3.5_2.12 on Spark 3.5.3",
        "4.1, 4.2.0, Use dev.varve:varve-spark-4.2_2.13",
        "4.1, 4.0.1, Use dev.varve:varve-spark-4.0_2.13",
        "4.0, 4.1.0, Use dev.varve:varve-spark-4.1_2.13",
        "4.3, 4.4.0, No jar does",
        "3.5, 3.4.4, No jar does",
        "4.1, 4.10.0, No jar does",
        "4.1, 4.3.0, Use dev.varve:varve-spark-4.3_2.13",
        "4.3, 3.5.7, Use dev.varve:varve-spark-3.5_2.12",
        "4.1, <unknown>, No jar does"
    })
    void anyOtherSparkIsRefusedWithTheJarThatServesIt(String line, String spark, String remedy) {
        Refusals.assertRefused(
                () -> SparkVersions.requireSupported(line, spark), "VARVE_UNSUPPORTED_SPARK", spark, remedy);
    }

    @ParameterizedTest
    @CsvSource({"3.5, true", "4.0, true", "4.1, true", "4.2, false", "4.3, false"})
    void linesAreComparedWithThatOfThisBuild(String line, boolean reached) {
        assertThat(SparkVersions.isAtLeast(line)).isEqualTo(reached);
    }
}
