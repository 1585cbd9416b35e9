package dev.varve.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class OtherFormatPropertiesTest {
    @Test
    void aPropertyWithoutEffectDrawsAWarningThatNamesOurs() {
        assertThat(OtherFormatProperties.warning("delta.targetFileSize", "1"))
                .get()
                .asString()
                .contains("no effect", "'target-fragment-size'");
        assertThat(OtherFormatProperties.warning("delta.enableChangeDataFeed", "true"))
                .get()
                .asString()
                .endsWith("no effect on a Varve table.");
    }

    @Test
    void whatIsHonouredOrIsTheUsersOwnDrawsNone() {
        assertThat(List.of("write.wap.enabled", "delta.appendOnly", "gc.enabled", "owner", "team.writes"))
                .allMatch(name -> OtherFormatProperties.warning(name, "true").isEmpty());
    }
}
