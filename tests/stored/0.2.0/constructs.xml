<?xml version="1.0" encoding="UTF-8"?>
<model version="1" id="0">
  <mtype id="1" file="constructs.pml" line="2" column="1"><symbol name="red" id="2" file="constructs.pml" line="2" column="11"/><symbol name="green" id="3" file="constructs.pml" line="2" column="16"/></mtype>
  <mtype name="size" id="4" file="constructs.pml" line="3" column="1"><symbol name="small" id="5" file="constructs.pml" line="3" column="16"/><symbol name="large" id="6" file="constructs.pml" line="3" column="23"/></mtype>
  <typedef name="Pair" id="7" file="constructs.pml" line="4" column="1">
    <declaration id="8" file="constructs.pml" line="4" column="16"><type name="byte" id="9" file="constructs.pml" line="4" column="16"/><decl name="left" id="10" file="constructs.pml" line="4" column="21"><const value="1" id="11" line="4" column="28"/></decl></declaration>
    <declaration id="12" file="constructs.pml" line="4" column="31"><type name="unsigned" id="13" file="constructs.pml" line="4" column="31"/><decl name="right" id="14" file="constructs.pml" line="4" column="40"><width value="3" id="15" file="constructs.pml" line="4" column="46"/></decl></declaration>
  </typedef>
  <declaration visibility="hidden" id="16" file="constructs.pml" line="5" column="1"><type name="byte" id="17" file="constructs.pml" line="5" column="8"/><decl name="scratch" point="simple" id="18" file="constructs.pml" line="5" column="13"/></declaration>
  <declaration id="19" file="constructs.pml" line="6" column="1"><type name="Pair" id="20" file="constructs.pml" line="6" column="1"/><decl name="pairs" point="simple" id="21" file="constructs.pml" line="6" column="6"><size id="22" file="constructs.pml" line="6" column="11"><const value="2" id="23" line="6" column="12"/></size></decl></declaration>
  <declaration id="24" file="constructs.pml" line="7" column="1"><type name="chan" id="25" file="constructs.pml" line="7" column="1"/><decl name="queue" point="simple" id="26" file="constructs.pml" line="7" column="6"><channel id="27" file="constructs.pml" line="7" column="14"><const value="2" id="28" line="7" column="15"/><type name="mtype" id="29" file="constructs.pml" line="7" column="23"/><type name="byte" id="30" file="constructs.pml" line="7" column="30"/></channel></decl></declaration>
  <declaration id="31" file="constructs.pml" line="8" column="1"><type name="short" id="32" file="constructs.pml" line="8" column="1"/><decl name="total" point="simple" id="33" file="constructs.pml" line="8" column="7"><unary op="-" id="34" line="8" column="15"><const value="1" id="35" line="8" column="16"/></unary></decl></declaration>
  <inline name="add" parameters="amount" id="36" file="constructs.pml" line="10" column="1">total = total + amount</inline>
  <proctype name="Worker" point="scoped" id="37" file="constructs.pml" line="12" column="1"><parameters id="38" file="constructs.pml" line="12" column="16">
      <declaration id="39" file="constructs.pml" line="12" column="17"><type name="chan" id="40" file="constructs.pml" line="12" column="17"/><decl name="inbox" id="41" file="constructs.pml" line="12" column="22"/></declaration>
      <declaration id="42" file="constructs.pml" line="12" column="29"><type name="byte" id="43" file="constructs.pml" line="12" column="29"/><decl name="step" id="44" file="constructs.pml" line="12" column="34"/></declaration>
    </parameters><priority value="2" id="45" file="constructs.pml" line="12" column="40"/><provided id="46" file="constructs.pml" line="12" column="51"><binary op="&lt;" id="47" line="12" column="61"><var name="total" id="48" line="12" column="61"/><const value="100" id="49" line="12" column="69"/></binary></provided>
    <declaration id="50" file="constructs.pml" line="13" column="3"><type name="byte" id="51" file="constructs.pml" line="13" column="3"/><decl name="got" point="simple" id="52" file="constructs.pml" line="13" column="8"/></declaration>
    <xr point="simple" id="53" file="constructs.pml" line="14" column="3"><var name="inbox" id="54" line="14" column="6"/></xr>
    <do point="scoped" id="55" file="constructs.pml" line="16" column="3"><label name="end" id="56" file="constructs.pml" line="15" column="1"/>
      <option point="scoped" id="57" file="constructs.pml" line="17" column="3">
        <receive op="?" point="simple" id="58" file="constructs.pml" line="17" column="6"><var name="inbox" id="59" line="17" column="6"/><const value="red" id="60" line="17" column="12"/><var name="got" id="61" line="17" column="16"/></receive>
        <call name="add" point="simple" id="62" file="constructs.pml" line="17" column="23">
          <assign op="=" point="simple" id="63" file="constructs.pml" line="10" column="22"><var name="total" id="64" line="10" column="22"/><binary op="+" id="65" line="10" column="30"><var name="total" id="66" line="10" column="30"/><binary op="*" id="67" line="10" column="38"><var name="got" id="68" line="10" column="38"/><var name="step" id="69" line="10" column="38"/></binary></binary></assign>
        </call>
      </option>
      <option point="scoped" id="70" file="constructs.pml" line="18" column="3">
        <expr point="simple" id="71" file="constructs.pml" line="18" column="6"><poll op="??[]" id="72" line="18" column="6"><var name="inbox" id="73" line="18" column="6"/><const value="green" id="74" line="18" column="14"/><var name="_" id="75" line="18" column="20"/></poll></expr>
        <receive op="??" point="simple" id="76" file="constructs.pml" line="18" column="26"><var name="inbox" id="77" line="18" column="26"/><const value="green" id="78" line="18" column="33"/><eval id="79" line="18" column="39"><const value="2" id="80" line="18" column="44"/></eval></receive>
        <break point="simple" id="81" file="constructs.pml" line="18" column="48"/>
      </option>
    </do>
    <atomic point="scoped" id="82" file="constructs.pml" line="20" column="3">
      <assign op="++" point="simple" id="83" file="constructs.pml" line="20" column="12"><field name="left" id="84" line="20" column="12"><index id="85" line="20" column="12"><var name="pairs" id="86" line="20" column="12"/><const value="0" id="87" line="20" column="18"/></index></field></assign>
      <assign op="=" point="simple" id="88" file="constructs.pml" line="20" column="29"><field name="right" id="89" line="20" column="29"><index id="90" line="20" column="29"><var name="pairs" id="91" line="20" column="29"/><const value="1" id="92" line="20" column="35"/></index></field><conditional id="93" line="20" column="46"><binary op="&gt;" id="94" line="20" column="47"><var name="total" id="95" line="20" column="47"/><const value="0" id="96" line="20" column="55"/></binary><const value="1" id="97" line="20" column="60"/><const value="2" id="98" line="20" column="64"/></conditional></assign>
    </atomic>
  </proctype>
  <init point="scoped" id="99" file="constructs.pml" line="23" column="1">
    <declaration id="100" file="constructs.pml" line="24" column="3"><type name="byte" id="101" file="constructs.pml" line="24" column="3"/><decl name="i" point="simple" id="102" file="constructs.pml" line="24" column="8"/></declaration>
    <select point="simple" id="103" file="constructs.pml" line="25" column="3"><range op=":" id="104" file="constructs.pml" line="25" column="10"><var name="i" id="105" line="25" column="11"/><const value="1" id="106" line="25" column="15"/><const value="2" id="107" line="25" column="20"/></range></select>
    <for point="scoped" id="108" file="constructs.pml" line="26" column="3"><range op=":" id="109" file="constructs.pml" line="26" column="7"><var name="i" id="110" line="26" column="8"/><const value="0" id="111" line="26" column="12"/><const value="1" id="112" line="26" column="17"/></range>
      <d_step point="scoped" id="113" file="constructs.pml" line="26" column="22">
        <assign op="=" point="simple" id="114" file="constructs.pml" line="26" column="31"><var name="scratch" id="115" line="26" column="31"/><var name="i" id="116" line="26" column="41"/></assign>
        <assign op="--" point="simple" id="117" file="constructs.pml" line="26" column="44"><field name="left" id="118" line="26" column="44"><index id="119" line="26" column="44"><var name="pairs" id="120" line="26" column="44"/><var name="i" id="121" line="26" column="50"/></index></field></assign>
      </d_step>
    </for>
    <expr point="simple" id="122" file="constructs.pml" line="27" column="3"><run name="Worker" id="123" line="27" column="3"><var name="queue" id="124" line="27" column="14"/><const value="2" id="125" line="27" column="21"/></run></expr>
    <send op="!" point="simple" id="126" file="constructs.pml" line="28" column="3"><var name="queue" id="127" line="28" column="3"/><const value="red" id="128" line="28" column="9"/><const value="1" id="129" line="28" column="13"/></send>
    <send op="!!" point="simple" id="130" file="constructs.pml" line="29" column="3"><var name="queue" id="131" line="29" column="3"/><const value="green" id="132" line="29" column="10"/><const value="2" id="133" line="29" column="16"/></send>
    <unless point="scoped" id="134" file="constructs.pml" line="30" column="3">
      <block id="135" file="constructs.pml" line="30" column="3">
        <expr point="simple" id="136" file="constructs.pml" line="30" column="5"><function name="empty" id="137" line="30" column="5"><var name="queue" id="138" line="30" column="11"/></function></expr>
      </block>
      <block id="139" file="constructs.pml" line="30" column="27">
        <expr point="simple" id="140" file="constructs.pml" line="30" column="29"><const value="timeout" id="141" line="30" column="29"/></expr>
      </block>
    </unless>
    <if point="scoped" id="142" file="constructs.pml" line="31" column="3">
      <option point="scoped" id="143" file="constructs.pml" line="32" column="3">
        <expr point="simple" id="144" file="constructs.pml" line="32" column="6"><binary op="&amp;&amp;" id="145" line="32" column="6"><binary op="==" id="146" line="32" column="6"><function name="len" id="147" line="32" column="6"><var name="queue" id="148" line="32" column="10"/></function><const value="0" id="149" line="32" column="20"/></binary><unary op="!" id="150" line="32" column="25"><parentheses id="151" line="32" column="26"><binary op="&amp;" id="152" line="32" column="27"><var name="total" id="153" line="32" column="27"/><const value="64" id="154" line="32" column="35"/></binary></parentheses></unary></binary></expr>
        <goto label="done" point="simple" id="155" file="constructs.pml" line="32" column="42"/>
      </option>
      <option point="scoped" id="156" file="constructs.pml" line="33" column="3">
        <else point="simple" id="157" file="constructs.pml" line="33" column="6"/>
        <printm point="simple" id="158" file="constructs.pml" line="33" column="14"><const value="red" id="159" line="33" column="21"/></printm>
      </option>
    </if>
    <printf format="&lt;%d&gt; &amp; more\n" point="simple" id="160" file="constructs.pml" line="36" column="3"><label name="done" id="161" file="constructs.pml" line="35" column="1"/><var name="total" id="162" line="36" column="27"/></printf>
    <assert point="simple" id="163" file="constructs.pml" line="37" column="3"><parentheses id="164" line="37" column="9"><binary op="&lt;=" id="165" line="37" column="10"><var name="total" id="166" line="37" column="10"/><const value="1" id="167" line="37" column="19"/></binary></parentheses></assert>
  </init>
  <ltl name="bounded" id="168" file="constructs.pml" line="40" column="1"><unary op="[]" id="169" line="40" column="15"><parentheses id="170" line="40" column="18"><binary op="&lt;" id="171" line="40" column="19"><var name="total" id="172" line="40" column="19"/><const value="100" id="173" line="40" column="27"/></binary></parentheses></unary></ltl>
</model>
