package io.quorate.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServiceSettingsTest {
    @Test
    void declarationsKeepTheirOrderAndCountOnce() {
        ServiceSettings declared = ServiceSettings.parse(
                List.of("# A comment", "shop.url", "", "shop.format bound-to-data default=v1", "shop.url"));
        assertThat(declared.settings()).extracting(Setting::name).containsExactly("shop.url", "shop.format");
        assertThat(declared.boundToData()).isEqualTo(Map.of("shop.format", "v1"));
    }

    @Test
    void aLineThatDeclaresNothingIsRefused() {
        assertThatThrownBy(() -> ServiceSettings.parse(List.of("shop.format bound-to-data")))
                .hasMessageContainingAll(ServiceSettings.RESOURCE, "shop.format");
    }
}
