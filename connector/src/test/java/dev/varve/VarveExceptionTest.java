package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.partitioning.TimeKey;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.SparkThrowable;
import org.junit.jupiter.api.Test;

class VarveExceptionTest {
    @Test
    void sparkSeesTheCodeAsTheCondition() {
        VarveException conflict =
                SerializationUtils.roundtrip(VarveException.of("VARVE_CONFLICT", "It lost.", "Run it again."));

        assertThat(conflict)
                .hasToString("dev.varve.VarveException: [VARVE_CONFLICT] It lost. Run it again.")
                .isInstanceOfSatisfying(
                        SparkThrowable.class,
                        seen -> assertThat(List.of(seen.getCondition(), seen.getSqlState()))
                                .containsExactly("VARVE_CONFLICT", "40001"));
    }

    @Test
    void thePartitioningPackageStillFailsClearlyWithoutSpark() throws Exception {
        URL[] onlyVarve = {
            VarveException.class.getProtectionDomain().getCodeSource().getLocation()
        };
        try (URLClassLoader loader = new URLClassLoader(onlyVarve, ClassLoader.getPlatformClassLoader())) {
            Method parse = loader.loadClass(TimeKey.class.getName()).getMethod("parse", String.class);

            assertThatThrownBy(() -> parse.invoke(null, "yesterday"))
                    .cause()
                    .hasMessageStartingWith("[VARVE_INVALID_PARTITION_KEY]");
        }
    }
}
