<?xml version="1.0" encoding="UTF-8"?>
<model version="1" id="0">
  <macro name="LIMIT" value="3"/>
  <inline name="pay" parameters="account, amount" id="1" file="parts/pay.h" line="1" column="1">books.sums[account] = amount;
amount++</inline>
  <mtype id="2" file="shop.pml" line="4" column="1"><symbol name="ask" id="3" file="shop.pml" line="4" column="11"/><symbol name="paid" id="4" file="shop.pml" line="4" column="16"/></mtype>
  <typedef name="Books" id="5" file="shop.pml" line="5" column="1">
    <declaration id="6" file="shop.pml" line="5" column="17"><type name="byte" id="7" file="shop.pml" line="5" column="17"/><decl name="sums" id="8" file="shop.pml" line="5" column="22"><size id="9" file="shop.pml" line="5" column="26"><const value="2" id="10" line="5" column="27"/></size></decl></declaration>
  </typedef>
  <declaration id="11" file="shop.pml" line="6" column="1"><type name="Books" id="12" file="shop.pml" line="6" column="1"/><decl name="books" point="simple" id="13" file="shop.pml" line="6" column="7"/></declaration>
  <declaration id="14" file="shop.pml" line="7" column="1"><type name="chan" id="15" file="shop.pml" line="7" column="1"/><decl name="line" point="simple" id="16" file="shop.pml" line="7" column="6"><channel id="17" file="shop.pml" line="7" column="13"><const value="1" id="18" line="7" column="14"/><type name="mtype" id="19" file="shop.pml" line="7" column="22"/><type name="byte" id="20" file="shop.pml" line="7" column="29"/></channel></decl></declaration>
  <declaration id="21" file="shop.pml" line="8" column="1"><type name="chan" id="22" file="shop.pml" line="8" column="1"/><decl name="receipt" point="simple" id="23" file="shop.pml" line="8" column="6"><channel id="24" file="shop.pml" line="8" column="16"><const value="0" id="25" line="8" column="17"/><type name="mtype" id="26" file="shop.pml" line="8" column="25"/></channel></decl></declaration>
  <declaration id="27" file="shop.pml" line="9" column="1"><type name="bool" id="28" file="shop.pml" line="9" column="1"/><decl name="is_open" point="simple" id="29" file="shop.pml" line="9" column="6"><const value="true" id="30" line="9" column="16"/></decl></declaration>
  <proctype name="Server" point="scoped" id="31" file="shop.pml" line="11" column="1"><active id="32" file="shop.pml" line="11" column="1"/><parameters id="33" file="shop.pml" line="11" column="23"/>
    <declaration id="34" file="shop.pml" line="12" column="3"><type name="byte" id="35" file="shop.pml" line="12" column="3"/><decl name="sum" point="simple" id="36" file="shop.pml" line="12" column="8"/></declaration>
    <receive op="?" point="simple" id="37" file="shop.pml" line="13" column="3"><var name="line" id="38" line="13" column="3"/><const value="ask" id="39" line="13" column="8"/><var name="sum" id="40" line="13" column="12"/></receive>
    <call name="pay" point="simple" id="41" file="shop.pml" line="14" column="3">
      <assign op="=" point="simple" id="42" file="parts/pay.h" line="2" column="3"><index id="43" line="2" column="3"><field name="sums" id="44" line="2" column="3"><var name="books" id="45" line="2" column="3"/></field><const value="1" id="46" line="2" column="14"/></index><var name="sum" id="47" line="2" column="25"/></assign>
      <assign op="++" point="simple" id="48" file="parts/pay.h" line="3" column="3"><var name="sum" id="49" line="3" column="3"/></assign>
    </call>
    <printf format="paid &lt;%d&gt; &amp; \&quot;é\&quot;\n" point="simple" id="50" file="shop.pml" line="15" column="3"><var name="sum" id="51" line="15" column="33"/></printf>
    <send op="!" point="simple" id="52" file="shop.pml" line="16" column="3"><var name="receipt" id="53" line="16" column="3"/><const value="paid" id="54" line="16" column="11"/></send>
    <assign op="=" point="simple" id="55" file="shop.pml" line="17" column="3"><var name="is_open" id="56" line="17" column="3"/><const value="false" id="57" line="17" column="13"/></assign>
  </proctype>
  <proctype name="Client" point="scoped" id="58" file="shop.pml" line="20" column="1"><active id="59" file="shop.pml" line="20" column="1"/><parameters id="60" file="shop.pml" line="20" column="23"/>
    <send op="!" point="simple" id="61" file="shop.pml" line="21" column="3"><var name="line" id="62" line="21" column="3"/><const value="ask" id="63" line="21" column="8"/><const value="3" id="64" line="2" column="15"/></send>
    <receive op="?" point="simple" id="65" file="shop.pml" line="22" column="3"><var name="receipt" id="66" line="22" column="3"/><const value="paid" id="67" line="22" column="11"/></receive>
  </proctype>
</model>
