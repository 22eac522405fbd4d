public class Examples extends SnippetFixtures {
    public void aServiceIsStartedAndCalled() {
        closing(describe(Counter::new).build());
        byte[] command = {};
        //@ after Replica.start => closing(replica);
        //@ after client.invoke => assertThat(text(result)).isEqualTo("1");
        //@ run Replica.start
    }
}
