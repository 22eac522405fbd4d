public class Examples extends SnippetFixtures {
    public void metersGoToTheEmbeddersRegistry() {
        closing(describe(Counter::new).build());
        var registry = new io.micrometer.core.instrument.simple.SimpleMeterRegistry();
        //@ after meterRegistry => closing(replica); assertThat(registry.find("quorate.log.sync").timer()).isNotNull();
        //@ run meterRegistry
    }
}
