<dataset><images><image file='a.jpg'>
<box top='20' left='10' width='30' height='40' ignore='1'><label>car</label></box>
<box top='2' left='1' width='3' height='4'/></image></images></dataset>
